import { Redis } from 'ioredis';
import { setTimeout as delay } from 'node:timers/promises';
import { times, until } from '../support/waiting.ts';
import { ageRows } from './harness/ageing.ts';
import { gaugeAll } from './harness/gauges.ts';
import { now } from './harness/record.ts';
import { requestMaker } from './harness/requests.ts';

const CAPACITY = { backlog: 10_000, warmUpRates: [50, 150, 300], warmUpS: 7 };
const OVERLOAD = { factor: 3, seconds: 120, drainsWithinMs: 600_000, gaugeEveryS: 15 };
const SOAK = { shareOfCapacity: 0.3, minutes: Number(process.env.SOAK_MINUTES ?? 20), gaugeEveryS: 30 };
/** The manifests' memory limit for a router or an executor. */
const MAX_RESIDENT_MIB = 2048;

const hasGrown = (before, after) => after > 1.15 * before + 10;
const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
const secondsSince = (start) => (performance.now() - start) / 1000;

/** Gauges the processes now and then until the work is done. */
async function gaugeDuring({ reach, traffic }, everyS: number, work: Promise<unknown>) {
  const [samples, start] = [[], performance.now()];
  const done = work.then(() => true);
  while (!(await Promise.race([done, delay(everyS * 1000)]))) {
    const [second, backlog] = [Math.round(secondsSince(start)), traffic.unanswered.size];
    const processes = await gaugeAll(reach.processes);
    samples.push({ second, backlog, processes });
    const shown = processes.map(({ heldMib, residentMib }) => `${heldMib}/${residentMib}`);
    console.log(`${second} s, ${backlog} unanswered, MiB held/resident: ${shown.join(' ')}`);
  }
  return samples;
}

/** Results a second while a backlog is worked off. Its last tenth is left out, where a few stalled calls set the pace. */
async function measureCapacity({ traffic }, makeRequest) {
  for (const rate of CAPACITY.warmUpRates)
    await traffic.flow(makeRequest, rate, (sent) => sent >= rate * CAPACITY.warmUpS);
  const start = performance.now();
  traffic.send(times(CAPACITY.backlog, makeRequest));
  await until('the backlog', () => traffic.unanswered.size <= 0.1 * CAPACITY.backlog, OVERLOAD.drainsWithinMs);
  const capacity = Math.round((0.9 * CAPACITY.backlog) / secondsSince(start));
  await traffic.caughtUp();
  return capacity;
}

/** Sends three times what the installation can take. Returns its capacity, and what went wrong. */
export async function runOverload(cluster, chance) {
  const { reach, traffic } = cluster;
  const makeRequest = requestMaker(chance, { name: 'o', overHttp: 0 });
  const capacity = await measureCapacity(cluster, makeRequest);
  const rate = OVERLOAD.factor * capacity;
  console.log(`capacity: ${capacity} a second. Sending ${rate} a second for ${OVERLOAD.seconds} s.`);
  const faults = [];
  const overload = async () => {
    const start = now();
    await traffic.flow(makeRequest, rate, (sent) => sent >= rate * OVERLOAD.seconds);
    const [end, backlog] = [performance.now(), traffic.unanswered.size];
    if (backlog < capacity * OVERLOAD.seconds) faults.push(`a backlog of ${backlog} is too small for an overload`);
    await traffic.caughtUp(OVERLOAD.drainsWithinMs);
    console.log(`Kafka took them in ${Math.round((traffic.lastTakenAt - start) / 1000)} s.`);
    console.log(`A backlog of ${backlog} drained in ${Math.round(secondsSince(end))} s.`);
  };
  const samples = await gaugeDuring(cluster, OVERLOAD.gaugeEveryS, overload());

  const rows = reach.processes.map(({ name }, index) => {
    const peak = (gauge, from = 0, to = Infinity) =>
      Math.max(
        ...samples
          .filter(({ second }) => second >= from && second < to)
          .map(({ processes }) => processes[index][gauge]),
      );
    const half = OVERLOAD.seconds / 2 + OVERLOAD.gaugeEveryS / 2;
    return {
      name,
      heldFirstMinute: peak('heldMib', 0, half),
      heldLater: peak('heldMib', half),
      resident: peak('residentMib'),
    };
  });
  console.table(rows);
  // By the end the backlog is twice what it was after a minute.
  const unbounded = rows.filter((row) => row.heldLater > 1.5 * row.heldFirstMinute || row.resident > MAX_RESIDENT_MIB);
  faults.push(...unbounded.map(({ name }) => `the memory of ${name} grew with the backlog`));
  return { capacity, faults };
}

/** A steady load, while the product's own sweeps must delete all that the overload left. Returns what went wrong. */
export async function runSoak(cluster, chance, capacity: number): Promise<string[]> {
  const { reach, traffic, variables } = cluster;
  const countAged = await ageRows(reach.databaseUrl);
  const redis = new Redis(variables.REACH_REDIS_URL);
  const rate = Math.round(SOAK.shareOfCapacity * capacity);
  console.log(`\nSending ${rate} a second for ${SOAK.minutes} minutes.`);
  const load = traffic.flow(requestMaker(chance, { name: 's' }), rate, (sent) => sent >= rate * SOAK.minutes * 60);
  const keysHalfway = delay(SOAK.minutes * 30_000).then(() => redis.dbsize());
  const samples = await gaugeDuring(cluster, SOAK.gaugeEveryS, load);
  const keys = [await keysHalfway, await redis.dbsize()];

  // The first quarter is left out, for the caches to fill.
  const quarter = Math.ceil(samples.length / 4);
  const periods = [samples.slice(quarter, 2 * quarter), samples.slice(-quarter)];
  const rows = reach.processes.flatMap(({ name }, index) =>
    ['heldMib', 'besideYoungMib', 'residentMib', 'files'].map((gauge) => {
      const [early, late] = periods.map((period) => median(period.map(({ processes }) => processes[index][gauge])));
      return { name, gauge, early, late };
    }),
  );
  rows.push({ name: 'Redis', gauge: 'keys', early: keys[0], late: keys[1] });
  const tables = await countAged();
  console.table(rows);
  console.table(tables);
  return [
    ...rows
      .filter(({ gauge, early, late }) => gauge !== 'residentMib' && hasGrown(early, late))
      .map(({ name, gauge }) => `${gauge} of ${name} grew`),
    ...tables.filter(({ left }) => left).map(({ table, left }) => `${table} keeps ${left} rows past any retention`),
  ];
}
