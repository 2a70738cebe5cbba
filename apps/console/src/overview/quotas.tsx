import { Group, Progress, Text } from '@mantine/core';
import type { Usage, UsageReport } from '@reach/contracts';
import useSWR from 'swr';
import { formatNumber, formatRelative, t } from '../language/language.ts';
import { Panel } from '../parts/page.tsx';
import { Loaded } from '../parts/states.tsx';

function Meter({ usage: { rule, used, limit, resets_at: resetsAt } }: { usage: Usage }) {
  const share = limit === undefined ? undefined : limit ? used / limit : 1;
  return (
    <div title={resetsAt && t('Resets {when}', { when: formatRelative(resetsAt) })}>
      <Group justify="space-between" gap={0}>
        <Text size="xs">{rule}</Text>
        <Text size="xs" c="dimmed">
          {formatNumber(used)} / {limit === undefined ? '∞' : formatNumber(limit)}
        </Text>
      </Group>
      {share !== undefined && (
        <Progress
          mt={4}
          size="sm"
          aria-label={rule}
          value={Math.min(100, 100 * share)}
          color={share >= 0.9 ? 'red' : 'indigo.5'}
        />
      )}
    </div>
  );
}

export function Quotas() {
  const report = useSWR<UsageReport, Error>('/v1/usage', { refreshInterval: 30_000 });
  return (
    <Panel title={t('Quota use')} hint={t("The tenant's limits, and your own")}>
      <Loaded from={report}>
        {({ usage }) =>
          usage.length ? (
            usage.map((one) => <Meter key={one.rule} usage={one} />)
          ) : (
            <Text c="dimmed">{t('No quotas are set.')}</Text>
          )
        }
      </Loaded>
    </Panel>
  );
}
