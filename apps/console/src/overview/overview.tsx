import { Alert, Anchor, Grid, SegmentedControl } from '@mantine/core';
import { AlertIcon } from '@primer/octicons-react';
import type { Traffic } from '@reach/contracts';
import { useState } from 'react';
import useSWR from 'swr';
import { Link } from 'wouter';
import { t } from '../language/language.ts';
import { Page } from '../parts/page.tsx';
import { Loaded } from '../parts/states.tsx';
import { useViewer } from '../shell/session.ts';
import { Backends, SwitchedOff } from './backends.tsx';
import { Charts } from './charts.tsx';
import { Quotas } from './quotas.tsx';

function UnresolvedNotice() {
  const count = useSWR<{ unresolved: unknown[] }>('/v1/unresolved').data?.unresolved.length;
  if (!count) return null;
  return (
    <Alert color="grape" icon={<AlertIcon />} p="sm" role="status">
      {t('Writes with an unknown outcome: {count}.', { count })}{' '}
      <Anchor component={Link} href="/calls?view=unresolved" fw={500}>
        {t('Resolve them')}
      </Anchor>
    </Alert>
  );
}

export function Overview() {
  const { can } = useViewer();
  const [span, setSpan] = useState('1h');
  const traffic = useSWR<Traffic, Error>(`/v1/traffic?window=${span}`, {
    refreshInterval: span === '1h' ? 30_000 : 0,
    revalidateOnFocus: span === '1h',
    keepPreviousData: true,
  });
  const spans = [
    { value: '1h', label: t('1 hour') },
    { value: '24h', label: t('24 hours') },
    { value: '7d', label: t('7 days') },
  ];
  return (
    <Page title={t('Overview')} aside={<SegmentedControl size="xs" data={spans} value={span} onChange={setSpan} />}>
      {can.admin && can.audit && <UnresolvedNotice />}
      <Loaded from={traffic}>{(loaded) => <Charts traffic={loaded} />}</Loaded>
      <Grid>
        <Grid.Col span={{ base: 12, lg: 8 }}>
          <Backends />
        </Grid.Col>
        <Grid.Col span={{ base: 12, lg: 4 }}>
          <Quotas />
        </Grid.Col>
      </Grid>
      {can.admin && <SwitchedOff />}
    </Page>
  );
}
