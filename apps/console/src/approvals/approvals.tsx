import { SegmentedControl } from '@mantine/core';
import type { ApprovalPage as Listed, ShownApproval } from '@reach/contracts';
import { type ReactNode, useState } from 'react';
import useSWR from 'swr';
import { at } from '../api.client.ts';
import { t } from '../language/language.ts';
import { Page } from '../parts/page.tsx';
import { Paged } from '../parts/paged.tsx';
import { Empty, Loaded } from '../parts/states.tsx';
import { Card } from './card.tsx';

const REFRESH_MS = 5000;

function Departed({ last }: { last: ShownApproval }) {
  const { data = last } = useSWR<ShownApproval>(at`/v1/approvals/${last.approval_id}`);
  return <Card approval={data} />;
}

/** Closed approvals keep their place and new ones join at the end, so that none slides under a finger. */
function Steady({ listed, empty }: { listed: ShownApproval[]; empty: ReactNode }) {
  const [seen] = useState(new Map<string, ShownApproval>());
  for (const approval of listed) seen.set(approval.approval_id, approval);
  const current = new Set(listed);
  if (!seen.size) return empty;
  return [...seen].map(([id, one]) =>
    current.has(one) ? <Card key={id} approval={one} /> : <Departed key={id} last={one} />,
  );
}

export function Approvals() {
  const [state, setState] = useState('pending');
  const states = [
    { value: 'pending', label: t('Waiting') },
    { value: 'all', label: t('All') },
  ];
  return (
    <Page
      narrow
      title={t('Approvals')}
      hint={t('The arguments are exactly what the backend will get.')}
      aside={<SegmentedControl data={states} value={state} onChange={setState} />}
    >
      <Paged
        key={state}
        path="/v1/approvals"
        query={{ state }}
        rowsOf={(page: Listed) => page.approvals}
        refreshMs={REFRESH_MS}
      >
        {(approvals) => (
          <Steady
            listed={approvals}
            empty={
              <Empty title={t('Nothing is waiting')} hint={t('Calls that need your decision will appear here.')} />
            }
          />
        )}
      </Paged>
    </Page>
  );
}

export function ApprovalPage({ id }: { id: string }) {
  const approval = useSWR<ShownApproval, Error>(at`/v1/approvals/${id}`, { refreshInterval: REFRESH_MS });
  return (
    <Page narrow title={t('Approval')} back={['/approvals', t('Approvals')]}>
      <Loaded from={approval}>{(one) => <Card approval={one} />}</Loaded>
    </Page>
  );
}
