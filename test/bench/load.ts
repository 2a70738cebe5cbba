import { fork } from 'node:child_process';
import { once } from 'node:events';

export const round = (number: number) => Number(number.toPrecision(3));
export const median = (numbers: number[]) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];

/** Keeps calls in flight until the time or the count is up. */
export async function load(call, { inFlight, seconds = 600, count = 1_000_000 }) {
  const latencies = [];
  const statuses = {};
  const startedAt = performance.now();
  let started = 0;
  async function lane() {
    while (started < count && performance.now() - startedAt < seconds * 1000) {
      const from = performance.now();
      const { status } = await call(started++);
      latencies.push(performance.now() - from);
      statuses[status] = (statuses[status] ?? 0) + 1;
    }
  }
  await Promise.all(Array.from({ length: inFlight }, lane));
  const perSecond = (1000 * latencies.length) / (performance.now() - startedAt);
  latencies.sort((a, b) => a - b);
  const percentile = (share) => round(latencies[Math.floor(latencies.length * share)]);
  return {
    calls: latencies.length,
    statuses,
    perSecond: Math.round(perSecond),
    p50: percentile(0.5),
    p99: percentile(0.99),
  };
}

/** As `load`, where anything but success spoils the measurement. */
export async function soundLoad(call, options) {
  const run = await load(call, options);
  if (run.statuses.succeeded !== run.calls)
    throw new Error(`Not every call succeeded: ${JSON.stringify(run.statuses)}`);
  return run;
}

export async function startStub() {
  const child = fork(new URL('stub.js', import.meta.url));
  const url = `http://127.0.0.1:${(await once(child, 'message'))[0]}`;
  return { url, pid: child.pid, counts: async () => (await fetch(`${url}/count`)).json(), stop: () => child.kill() };
}
