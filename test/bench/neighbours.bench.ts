// A quiet tenant's latency on Kafka: alone, and while another tenant's dump of requests is being served.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { startInstallation } from '../support/installation.ts';
import { sql } from '../support/postgres.ts';
import { tenantFiles, writeTool } from '../support/workspace.ts';
import { kafkaCaller } from './callers.ts';
import { round, soundLoad, startStub } from './load.ts';

const PER_SECOND = 50;
const SECONDS = { alone: 30, most: 240, lastAnswer: 30 };

/** Sends at a steady rate, whatever the answers do, so that a stall shows in every call that it delays. */
async function steady(call, seconds: number, isOver = async () => false) {
  const calls = [];
  const timed = async (from) => ((await call()).status === 'succeeded' ? performance.now() - from : NaN);
  const end = performance.now() + 1000 * seconds;
  let over = false;
  while (!over && performance.now() < end) {
    calls.push(timed(performance.now()));
    if (calls.length % (PER_SECOND / 2) === 0) void isOver().then((answer) => (over ||= answer));
    await delay(1000 / PER_SECOND);
  }
  const latencies = await Promise.race([Promise.all(calls), delay(1000 * SECONDS.lastAnswer, [NaN], { ref: false })]);
  if (latencies.some(Number.isNaN)) throw new Error("Not all of the quiet tenant's calls succeeded in time.");
  latencies.sort((a, b) => a - b);
  const percentile = (share) => round(latencies[Math.floor(latencies.length * share)]);
  return { calls: calls.length, 'p50 ms': percentile(0.5), 'p99 ms': percentile(0.99) };
}

async function measure(reach, dumper, count: number) {
  dumper.send({ topic: reach.topic('requests', 'noisy'), token: await reach.token({ tenant: 'noisy' }), count });
  await once(dumper, 'message');
  const caller = await kafkaCaller(reach);
  const call = () => caller({ tool: 'refunds' });
  await soundLoad(call, { inFlight: 64, count: 5000, seconds: 10 });
  const alone = await steady(call, SECONDS.alone);

  // By offsets, because reading the results here would delay the calls that are timed.
  async function allHaveEnded() {
    const ends = await reach.kafka.admin.fetchTopicOffsets(reach.topic('results', 'noisy'));
    return ends.reduce((sum, { high }) => sum + Number(high), 0) >= count;
  }
  dumper.send('go');
  const from = performance.now();
  const beside = await steady(call, SECONDS.most, allHaveEnded);
  const seconds = (performance.now() - from) / 1000;
  const [{ served }] = await sql(
    reach.databaseUrl,
    "SELECT count(*) AS served FROM executor.calls WHERE tenant = 'noisy' AND status = 'succeeded'",
  );
  return [
    { 'other tenant': 'idle', 'its calls/s': 0, ...alone },
    { 'other tenant': `${served} of ${count} served`, 'its calls/s': Math.round(served / seconds), ...beside },
  ].map((row) => ({ ...row, 'times normal': round(row['p99 ms'] / alone['p99 ms']) }));
}

export async function run(count = '100000') {
  const dumper = fork(new URL('dump.js', import.meta.url));
  const [stub] = await Promise.all([startStub(), once(dumper, 'message')]);
  const tenant = { backends: { main: { type: 'http', url: stub.url } }, tools: [writeTool('refunds')] };
  const reach = await startInstallation(
    { ...tenantFiles(tenant), ...tenantFiles({ ...tenant, tenant: 'noisy' }) },
    { cluster: true, layout: ['all'], processOptions: { keepLogs: false } },
  );
  try {
    return await measure(reach, dumper, Number(count));
  } finally {
    dumper.kill();
    stub.stop();
    await reach.stop();
  }
}
