// A quiet tenant's latency on Kafka: alone, and while another tenant's dump of requests is being served.
import { setTimeout as delay } from 'node:timers/promises';
import { startInstallation } from '../support/installation.ts';
import { callEvent } from '../support/kafka.ts';
import { times } from '../support/waiting.ts';
import { tenantFiles, writeTool } from '../support/workspace.ts';
import { kafkaCaller } from './callers.ts';
import { round, soundLoad, startStub } from './load.ts';

const PER_SECOND = 50;
const SECONDS = { alone: 20, most: 400 };

/** Sends at a steady rate, whatever the answers do, so that a stall shows in every call that it delays. */
async function steady(call, seconds: number, isOver = () => false) {
  const calls = [];
  while (calls.length < seconds * PER_SECOND && !isOver()) {
    const from = performance.now();
    calls.push(call({ tool: 'refunds' }).then(() => performance.now() - from));
    await delay(1000 / PER_SECOND);
  }
  const latencies = (await Promise.all(calls)).sort((a, b) => a - b);
  const percentile = (share) => round(latencies[Math.floor(latencies.length * share)]);
  return { calls: calls.length, 'p50 ms': percentile(0.5), 'p99 ms': percentile(0.99) };
}

async function dump(reach, count: number) {
  const headers = { authorization: `Bearer ${await reach.token({ tenant: 'noisy' })}` };
  for (let sent = 0; sent < count; sent += 500) {
    const values = times(500, (n) => JSON.stringify(callEvent(`d-${sent + n}`, { tool: 'refunds' })));
    await reach.kafka.send(
      reach.topic('requests', 'noisy'),
      values.map((value) => ({ headers, value })),
    );
  }
}

export async function run(count = '100000') {
  const stub = await startStub();
  const tenant = { backends: { main: { type: 'http', url: stub.url } }, tools: [writeTool('refunds')] };
  const reach = await startInstallation(
    { ...tenantFiles(tenant), ...tenantFiles({ ...tenant, tenant: 'noisy' }) },
    { cluster: true, layout: ['all'], processOptions: { keepLogs: false } },
  );
  try {
    const call = await kafkaCaller(reach);
    let served = 0;
    await reach.kafka.subscribe(reach.topic('results', 'noisy'), ({ value }) => {
      if (value.includes('"succeeded"')) served++;
    });
    await soundLoad(() => call({ tool: 'refunds' }), { inFlight: 64, count: 5000 });
    const alone = await steady(call, SECONDS.alone);

    const from = performance.now();
    const [beside] = await Promise.all([
      steady(call, SECONDS.most, () => served >= Number(count)),
      dump(reach, Number(count)),
    ]);
    const perSecond = Math.round((1000 * served) / (performance.now() - from));
    return [
      { 'other tenant': 'idle', ...alone, 'its calls/s': 0 },
      { 'other tenant': `${served} of ${count} served`, ...beside, 'its calls/s': perSecond },
    ];
  } finally {
    await reach.stop();
    stub.stop();
  }
}
