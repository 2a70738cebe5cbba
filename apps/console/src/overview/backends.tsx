import { Group, Text } from '@mantine/core';
import type { BackendState, BackendStates } from '@reach/contracts';
import useSWR from 'swr';
import { t, term } from '../language/language.ts';
import { Panel, Rows } from '../parts/page.tsx';
import { Empty, Loaded } from '../parts/states.tsx';
import { SwitchButton, useDisabled } from '../parts/switch.tsx';
import { Ago, Status } from '../parts/values.tsx';

function Breakers({ open }: { open: BackendState['open_breakers'] }) {
  if (!open.length) return <Status of="closed" />;
  return open.map(({ group = '', open_for_ms: ms }) => (
    <Group key={group} gap="xs">
      <Status of="open" />
      <Text size="xs" c="dimmed">
        {group} {t('next try in {seconds} s', { seconds: Math.ceil(ms / 1000) })}
      </Text>
    </Group>
  ));
}

const rowOf = ({ name, type, tools, probe, open_breakers: open, disabled }: BackendState) => ({
  key: name,
  cells: [
    <Text key="name" fw={500}>
      {name}{' '}
      <Text span size="xs" c="dimmed">
        {type}
      </Text>
    </Text>,
    tools,
    <Status key="health" of={disabled ? 'disabled' : probe} />,
    <Breakers key="breakers" open={open} />,
    <Group key="switch" justify="end">
      <SwitchButton kind="backend" name={name} />
    </Group>,
  ],
});

export function Backends() {
  const states = useSWR<BackendStates, Error>('/v1/backends', { refreshInterval: 5000 });
  return (
    <Panel title={t('Backends')}>
      <Loaded from={states}>
        {({ backends }) =>
          backends.length ? (
            <Rows head={[t('Name'), t('Tools'), t('Health'), t('Breaker'), '']} rows={backends.map(rowOf)} />
          ) : (
            <Empty title={t('No backends yet')} hint={t('One is added with its first tool.')} />
          )
        }
      </Loaded>
    </Panel>
  );
}

export function SwitchedOff() {
  const rows = (useDisabled() ?? []).map(({ kind, name, by, reason, since }) => ({
    key: `${kind}/${name}`,
    cells: [
      `${kind === 'agent' ? t('Agent') : term(kind)} ${name}`,
      reason,
      by,
      <Ago key="since" time={since} />,
      <Group key="switch" justify="end">
        <SwitchButton kind={kind} name={name} />
      </Group>,
    ],
  }));
  return (
    rows.length > 0 && (
      <Panel title={t('Turned off')}>
        <Rows head={[t('Name'), t('Reason'), t('Decided by'), t('Time'), '']} rows={rows} />
      </Panel>
    )
  );
}
