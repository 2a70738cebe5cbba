import { Text } from '@mantine/core';
import type { Progress, Result } from '@reach/contracts';
import useSWR from 'swr';
import { at } from '../api.client.ts';
import { isOpen } from '../calls/moments.tsx';
import { t } from '../language/language.ts';
import { Panel } from '../parts/page.tsx';
import { Failure } from '../parts/states.tsx';
import { Block, Facts, jsonText, RequestLink, Status } from '../parts/values.tsx';

type Answered = Result | Progress;

const refreshInterval = (latest?: Answered) => (!latest || isOpen(latest.status) ? 2000 : 0);

/** It follows a call that is still open until it ends. */
export function Answer({ first }: { first: Answered }) {
  const { request_id: id, agent } = first;
  const { data = first } = useSWR<Answered>(isOpen(first.status) && at`/v1/requests/${id}`, { refreshInterval });
  const { status, output, omitted, error, approval } = data as Partial<
    Omit<Result, 'status'> & Omit<Progress, 'status'>
  > &
    Answered;
  const details = (error?.details ?? []).map(({ path, expected }) => `\n${path}: ${expected}`).join('');
  return (
    <Panel
      title={t('Result')}
      aside={
        <span role="status">
          <Status of={status} />
        </span>
      }
    >
      <Failure message={error && `${error.message}${details}`} />
      {output !== undefined && <Block>{jsonText(output, 2)}</Block>}
      {approval && <Text>{approval.reason}</Text>}
      <Facts
        of={[
          [t('Left out'), omitted?.map(({ path, reason }) => `${path || '/'} (${reason})`).join(', ')],
          [t('Request'), <RequestLink key={id} id={id} agent={agent} />],
        ]}
      />
    </Panel>
  );
}
