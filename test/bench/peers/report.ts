import { median, round } from '../load.ts';
import { printTable } from '../table.js';

const ROWS = ['reach', 'reach-100', 'reach-split', 'bullmq-fsync', 'restate', 'dbos', 'floor'];
const SERVERS = ['kafka', 'postgres', 'valkey', 'collector'];

const speed = ({ busy }) => busy.perSecond;
const percent = (share: number) => Math.round(100 * share);
const listed = (numbers, show) =>
  Object.entries(numbers)
    .map(([part, number]) => `${part} ${show(number)}`)
    .join(', ');

/** What is measured, its target, whether a figure meets it, the systems that it needs, and the figure. */
const TARGETS = [
  ['calls/s, reach to bullmq-fsync', '≥ 2', (x) => x >= 2, ['reach', 'bullmq-fsync'], (a, b) => speed(a) / speed(b)],
  [
    'calls/s, reach-100 to bullmq-fsync',
    '> 1',
    (x) => x > 1,
    ['reach-100', 'bullmq-fsync'],
    (a, b) => speed(a) / speed(b),
  ],
  ['calls/s, reach to bullmq-tuned', '≥ 2', (x) => x >= 2, ['reach', 'bullmq-tuned'], (a, b) => speed(a) / speed(b)],
  ['calls/s, reach-split to restate', '≥ 2', (x) => x >= 2, ['reach-split', 'restate'], (a, b) => speed(a) / speed(b)],
  ['p50 over Kafka, reach to restate', '≤ 2', (x) => x <= 2, ['reach', 'restate'], (a, b) => a.alone.p50 / b.alone.p50],
  [
    'p50 over HTTP, reach to restate',
    '≤ 1',
    (x) => x <= 1,
    ['reach', 'restate'],
    (a, b) => a.aloneOverHttp.p50 / b.alone.p50,
  ],
  [
    '% of calls/s that tracing costs',
    '< 15',
    (x) => x < 15,
    ['reach-traced', 'reach'],
    (a, b) => 100 * (1 - speed(a) / speed(b)),
  ],
  ['MiB of the largest service in reach-split', '< 286 (300 MB)', (x) => x < 286, ['reach-split'], largestService],
];

function largestService({ peakMibOf }) {
  return Math.max(...Object.entries(peakMibOf).flatMap(([part, mib]) => (SERVERS.includes(part) ? [] : [mib])));
}

/** The median of each number, in objects of one shape. */
export const mediansOf = (all) =>
  typeof all[0] === 'number'
    ? median(all)
    : Object.fromEntries(Object.keys(all[0]).map((key) => [key, mediansOf(all.map((one) => one[key]))]));

export const jsonRows = (medians) =>
  ROWS.filter((system) => medians[system]).map((system) => {
    const { busy, alone, cpuMs, peakMib } = medians[system];
    return {
      system,
      calls_per_s: busy.perSecond,
      p50_ms: alone.p50,
      p99_ms: alone.p99,
      cpu_ms: round(cpuMs),
      peak_mib: Math.round(peakMib),
    };
  });

function section(title: string, rows) {
  if (!rows.length) return;
  console.log(`\n## ${title}\n`);
  printTable(rows);
}

export function printReport(medians, turns) {
  const each = (rowOf) =>
    Object.keys(medians).flatMap((system) => {
      const row = rowOf(medians[system], system);
      return row ? [{ system, ...row }] : [];
    });
  section('Medians: calls/s, CPU and memory under load, and latency one call at a time', jsonRows(medians));
  section(
    'Targets',
    TARGETS.filter(([, , , needed]) => needed.every((system) => medians[system])).map(
      ([measure, target, isMet, needed, figureOf]) => {
        const figure = figureOf(...needed.map((system) => medians[system]));
        return { measure, figure: round(figure), target, met: isMet(figure) ? 'yes' : 'no' };
      },
    ),
  );
  section(
    'Under load',
    each(({ busy, cpuMs, idleShare, othersShare }, system) => ({
      'calls/s': busy.perSecond,
      'by round': turns[system].map(speed).join(', '),
      'p50 ms': busy.p50,
      'p99 ms': busy.p99,
      'CPU ms': round(cpuMs),
      'machine idle %': percent(idleShare),
      'used by others %': percent(othersShare),
    })),
  );
  section(
    'One call at a time over HTTP',
    each(({ aloneOverHttp: run }) => run && { 'p50 ms': run.p50, 'p99 ms': run.p99 }),
  );
  section(
    'Tracing',
    each(
      ({ tracedShare }) =>
        tracedShare !== undefined && {
          "% of calls whose span the collector had at the load's end": percent(tracedShare),
        },
    ),
  );
  section(
    'CPU ms a call, by process',
    each(({ cpuMsOf }) => ({ processes: listed(cpuMsOf, (ms) => ms.toFixed(3)) })),
  );
  section(
    'Peak MiB, by process',
    each(({ peakMibOf }) => ({ processes: listed(peakMibOf, Math.round) })),
  );
}
