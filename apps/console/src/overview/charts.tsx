import { BarChart, LineChart } from '@mantine/charts';
import { Paper, SimpleGrid, Text } from '@mantine/core';
import type { Dimension, Traffic } from '@reach/contracts';
import { formatMs, formatNumber, formatTime, t, term } from '../language/language.ts';
import { Panel } from '../parts/page.tsx';
import { Empty } from '../parts/states.tsx';
import { toneOf } from '../parts/values.tsx';

const DIMENSIONS: Dimension[] = ['tool', 'context', 'data', 'permission', 'output'];
const HOUR_MS = 3_600_000;
const CHART = { h: 220, tickLine: 'none', strokeDasharray: '3 3', xAxisProps: { minTickGap: 32 } } as const;
const LEGEND = { withLegend: true, legendProps: { verticalAlign: 'bottom' } } as const;

const sum = (values: (number | undefined)[]) => values.reduce<number>((total, value = 0) => total + value, 0);

const Figure = ({ label, value }: { label: string; value: string }) => (
  <Paper p="md" role="group" aria-label={label}>
    <Text c="dimmed">{label}</Text>
    <Text fz={26} fw={600} lh={1.3}>
      {value}
    </Text>
  </Paper>
);

export function Charts({ traffic: { buckets, bucket_ms: bucketMs, sampled } }: { traffic: Traffic }) {
  const callsOf = (status: string) => sum(buckets.map(({ statuses }) => statuses[status]));
  const statuses = [...new Set(['succeeded', ...buckets.flatMap((one) => Object.keys(one.statuses)).sort()])];
  const total = sum(statuses.map(callsOf));
  if (!total) {
    return (
      <Paper>
        <Empty title={t('No calls in this period')} hint={t('Try one on the Tools page, or connect an agent.')} />
      </Paper>
    );
  }

  const weekday = bucketMs > HOUR_MS ? 'short' : undefined;
  const points = buckets.map(({ time, statuses: calls, p50_ms, p95_ms }) => ({
    ...calls,
    p50_ms,
    p95_ms,
    time: formatTime(time, { weekday, hour: '2-digit', minute: '2-digit' }),
  }));
  const failures = DIMENSIONS.map((name) => ({
    name: term(name),
    calls: sum(buckets.map((bucket) => bucket.failures[name])),
  }));
  const latest = buckets.findLast(({ p50_ms }) => p50_ms !== undefined)?.p50_ms;
  const estimate = sampled ? t('Estimated from the newest calls of each interval') : undefined;
  return (
    <>
      <SimpleGrid cols={{ base: 2, md: 4 }}>
        <Figure label={t('Calls')} value={formatNumber(total)} />
        <Figure label={term('succeeded')} value={`${Math.floor((1000 * callsOf('succeeded')) / total) / 10}%`} />
        <Figure label={term('rejected')} value={formatNumber(callsOf('rejected'))} />
        <Figure label={t('Latest median')} value={latest === undefined ? '–' : formatMs(latest)} />
      </SimpleGrid>
      <SimpleGrid cols={{ base: 1, lg: 3 }}>
        <Panel title={t('Traffic')} hint={t('Calls by how they ended')}>
          <BarChart
            {...CHART}
            {...LEGEND}
            type="stacked"
            data={points}
            dataKey="time"
            yAxisProps={{ allowDecimals: false, width: 'auto' }}
            series={statuses.map((name) => ({
              name,
              label: term(name),
              color: name === 'succeeded' ? 'indigo.4' : `${toneOf(name)}.5`,
            }))}
          />
        </Panel>
        <Panel title={t('Latency')} hint={estimate ?? t('From receipt to result, without approvals')}>
          <LineChart
            {...CHART}
            {...LEGEND}
            data={points}
            dataKey="time"
            curveType="monotone"
            connectNulls={false}
            dotProps={{ r: 1.5 }}
            valueFormatter={(ms) => formatMs(ms).replace(' ', '\u00a0')}
            series={[
              { name: 'p50_ms', label: t('Median'), color: 'indigo.6' },
              { name: 'p95_ms', label: 'p95', color: 'cyan.5' },
            ]}
          />
        </Panel>
        <Panel title={t('Failures by dimension')} hint={estimate ?? t('Which reach failed')}>
          <BarChart
            {...CHART}
            orientation="vertical"
            data={failures}
            dataKey="name"
            gridAxis="none"
            withXAxis={false}
            withBarValueLabel
            withTooltip={false}
            yAxisProps={{ width: 76 }}
            xAxisProps={{ domain: [0, (most: number) => Math.max(1, most) * 1.2] }}
            barProps={{ radius: 4, barSize: 18, minPointSize: 2 }}
            series={[{ name: 'calls', label: t('Calls'), color: 'orange.4' }]}
          />
        </Panel>
      </SimpleGrid>
    </>
  );
}
