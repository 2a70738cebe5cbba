import { Button } from '@mantine/core';
import type { Switch } from '@reach/contracts';
import useSWR from 'swr';
import { at, send } from '../api.client.ts';
import { t } from '../language/language.ts';
import { useViewer } from '../shell/session.ts';
import { Confirm, useAction } from './action.tsx';
import { Failure } from './states.tsx';

export type Disabled = Switch & { by: string; reason: string | null; since: string };

export const useDisabled = (): Disabled[] | undefined =>
  useSWR<{ disabled: Disabled[] }>(useViewer().can.admin && '/v1/disabled').data?.disabled;

/** Turns a tool, backend or agent off or on. Only an admin sees it. */
export function SwitchButton({ kind, name }: Switch) {
  const path = at`/v1/disabled/${kind}/${name}`;
  const disabled = useDisabled();
  const enable = useAction(() => send('DELETE', path));
  if (!disabled) return null;
  if (disabled.some((one) => one.kind === kind && one.name === name)) {
    return (
      <>
        <Button size="xs" variant="light" loading={enable.busy} onClick={() => enable.run()}>
          {t('Enable')}
        </Button>
        <Failure message={enable.failure} />
      </>
    );
  }
  return (
    <Confirm
      label={t('Disable')}
      question={t('Disable {name}?', { name })}
      consequence={t('Its calls are refused within a second, until it is enabled again.')}
      noteLabel={t('Reason')}
      work={(reason) => send('PUT', path, { reason })}
    />
  );
}
