// Backends that hang or fail, under default settings, with two executors.
import { setTimeout as delay } from 'node:timers/promises';
import { startInstallation } from '../support/installation.ts';
import { times, until } from '../support/waiting.ts';
import { readTool, tenantFiles } from '../support/workspace.ts';
import { kafkaCaller } from './callers.ts';
import { load, round, soundLoad, startStub } from './load.ts';

const STEADY = { inFlight: 8, seconds: 20 };

async function hanging(call, stub) {
  const steady = () => soundLoad(() => call({ tool: 'steady' }), STEADY);
  await steady();
  const normal = await steady();
  // 100 calls a second for as long as the other backend is measured: more than the tenant's calls in flight.
  const stuck = (async () => {
    const calls = [];
    for (let tick = 0; tick < STEADY.seconds * 20; tick++, await delay(50))
      calls.push(...times(5, () => call({ tool: 'hang' })));
    return Promise.all(calls);
  })();
  const beside = await steady();
  return [
    { measure: 'p99 ms of a healthy backend', value: normal.p99 },
    { measure: 'the same while another hangs', value: beside.p99 },
    { measure: `requests that the hung one got, of ${(await stuck).length} calls`, value: (await stub.counts()).hung },
  ];
}

async function flaky(call) {
  const { statuses, calls } = await load(() => call({ tool: 'flaky' }), { inFlight: 256, count: 20_000 });
  return {
    measure: `% of ${calls} reads that succeed when 20% of attempts get 503`,
    value: Math.round((10_000 * statuses.succeeded) / calls) / 100,
  };
}

async function disabling(reach, call) {
  const as = { operator: true };
  let slowestMs = 0;
  for (let turn = 0; turn < 10; turn++) {
    const [method, status] = turn % 2 ? ['DELETE', 'succeeded'] : ['PUT', 'rejected'];
    await reach.http(method, '/v1/disabled/tool/steady', { as });
    const from = performance.now();
    await until('the switch', async () =>
      (await Promise.all(times(8, () => call({ tool: 'steady' })))).every((result) => result.status === status),
    );
    slowestMs = Math.max(slowestMs, performance.now() - from);
  }
  return { measure: 'ms until a disable or enable is in force, slowest of 10', value: round(slowestMs) };
}

export async function run() {
  const stub = await startStub();
  const names = ['steady', 'hang', 'flaky'];
  const files = tenantFiles({
    backends: Object.fromEntries(names.map((name) => [name, { type: 'http', url: stub.url }])),
    tools: names.map((name) => readTool(name, { backend: name })),
  });
  const reach = await startInstallation(files, { cluster: true, processOptions: { keepLogs: false } });
  try {
    const call = await kafkaCaller(reach);
    return [await flaky(call), ...(await hanging(call, stub)), await disabling(reach, call)];
  } finally {
    stub.stop();
    await reach.stop();
  }
}
