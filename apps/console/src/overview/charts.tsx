import { BarChart, LineChart } from '@mantine/charts';
import { Box, Group, Paper, Progress, SimpleGrid, Text } from '@mantine/core';
import type { Dimension, Traffic } from '@reach/contracts';
import { formatMs, formatNumber, formatTime, t, term } from '../language/language.ts';
import { Panel } from '../parts/page.tsx';
import { Empty } from '../parts/states.tsx';
import { toneOf } from '../parts/values.tsx';

const DIMENSIONS: Dimension[] = ['tool', 'context', 'data', 'permission', 'output'];
const HOUR_MS = 3_600_000;
const Y_AXIS = { interval: 0, padding: { top: 10 } };
const CHART = {
  h: 200,
  gridProps: { yAxisId: 'left' },
  tickLine: 'none',
  strokeDasharray: '3 3',
  xAxisProps: { minTickGap: 32 },
} as const;

const sum = (values: (number | undefined)[]) => values.reduce<number>((total, value = 0) => total + value, 0);

const Figure = ({ label, value }: { label: string; value: string }) => (
  <Paper p="md" role="group" aria-label={label}>
    <Text c="dimmed">{label}</Text>
    <Text fz={26} fw={600} lh={1.3}>
      {value}
    </Text>
  </Paper>
);

const Legend = ({ series }: { series: { label: string; color: string }[] }) => (
  <Group gap="sm" justify="center">
    {series.map(({ label, color }) => (
      <Group key={label} gap={4}>
        <Box w={8} h={8} bdrs="xl" bg={color} />
        <Text size="xs" c="dimmed">
          {label}
        </Text>
      </Group>
    ))}
  </Group>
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
  const outcomes = statuses.map((name) => ({
    name,
    label: term(name),
    color: name === 'succeeded' ? 'indigo.4' : `${toneOf(name)}.5`,
  }));
  const latencies = [
    { name: 'p50_ms', label: t('Median'), color: 'indigo.6' },
    { name: 'p95_ms', label: 'p95', color: 'cyan.5' },
  ];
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
            type="stacked"
            data={points}
            dataKey="time"
            valueFormatter={formatNumber}
            yAxisProps={{ ...Y_AXIS, allowDecimals: false }}
            series={outcomes}
          />
          <Legend series={outcomes} />
        </Panel>
        <Panel title={t('Latency')} hint={estimate ?? t('From receipt to result, without approvals')}>
          <LineChart
            {...CHART}
            data={points}
            dataKey="time"
            curveType="monotone"
            connectNulls={false}
            yAxisProps={Y_AXIS}
            dotProps={{ r: 1.5 }}
            valueFormatter={(ms) => formatMs(ms).replace(' ', '\u00a0')}
            series={latencies}
          />
          <Legend series={latencies} />
        </Panel>
        <Panel title={t('Failures by dimension')} hint={estimate ?? t('Which reach failed')}>
          {failures.map(({ name, calls }) => (
            <div key={name} role="group" aria-label={name}>
              <Group justify="space-between">
                <Text>{name}</Text>
                <Text c="dimmed">{formatNumber(calls)}</Text>
              </Group>
              <Progress
                mt={4}
                color="orange.5"
                aria-label={name}
                value={(100 * calls) / Math.max(1, ...failures.map((one) => one.calls))}
              />
            </div>
          ))}
        </Panel>
      </SimpleGrid>
    </>
  );
}
