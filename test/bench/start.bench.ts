// What a process costs: its start, its CPU when idle, and its memory when idle and under load.
import { readFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { startInstallation } from '../support/installation.ts';
import { cli, reachProcess, ROOT } from '../support/processes.ts';
import { readTool, scratchFolder, tenantFiles, writeTool } from '../support/workspace.ts';
import { httpCaller, kafkaCaller } from './callers.ts';
import { soundLoad, startStub } from './load.ts';
import { refund, REFUND_SCHEMA } from './refunds.ts';
import { cpuMs } from './usage.ts';

const IN_FLIGHT = 256;
// V8 goes on compiling and collecting for about a minute after a start.
const SECONDS = { settling: 75, idle: 45, load: 10 };
const LAYOUTS = [['gateway', 'router', 'permission', 'executor', 'memory', 'delivery'], ['all']];
const BLANK = { 'start CPU ms': '', 'idle CPU %': '', 'idle MB': '', 'peak MB': '' };

/** Resident memory, now or at its peak. */
const megabytes = ({ pid }, field: 'VmRSS' | 'VmHWM') =>
  Math.round(new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1] * 0.001024);

async function timed(work: () => Promise<unknown>) {
  const from = performance.now();
  await work();
  return Math.round(performance.now() - from);
}

async function medianOf(count: number, measure) {
  const rows = [];
  while (rows.length < count) rows.push(await measure());
  return rows.sort((a, b) => a['start ms'] - b['start ms'])[count >> 1];
}

/** Until `/readyz` passes. */
async function startOf(one) {
  await one.kill('SIGTERM');
  return { 'start ms': await timed(() => one.start().then(one.ready)), ...BLANK, 'start CPU ms': cpuMs([one.pid]) };
}

async function help() {
  const print = async () => {
    const { code, stderr } = await cli(['--help']);
    if (code) throw new Error(stderr);
  };
  return {
    process: 'reach --help',
    ...(await medianOf(9, async () => ({ 'start ms': await timed(print) }))),
    ...BLANK,
  };
}

const write = (n) => ({ tool: 'refunds', arguments: refund(n), idempotency_key: crypto.randomUUID() });
const FOR_MEMORY_AND_DELIVERY = [
  (n) => ({ tool: 'orders', arguments: refund(n), session: `session-${n % 1000}` }),
  (n) => ({ tool: 'reach.recall_session', session: `session-${(n - 1) % 1000}` }),
  (n) => ({ tool: 'reach.notify', arguments: { receiver: 'ann', title: `Order ${n}`, body: 'Sent', priority: 'p0' } }),
];
const mixed = (n) => FOR_MEMORY_AND_DELIVERY[n % FOR_MEMORY_AND_DELIVERY.length](n);

const filesFor = (url: string) => ({
  ...tenantFiles({
    backends: { main: { type: 'http', url } },
    tools: [writeTool('refunds', { input_schema: REFUND_SCHEMA, risk_level: 'medium' }), readTool('orders')],
    roles: { user: { scopes: ['use', 'reach.memory', 'reach.notify'] } },
    quotas: { rate: { qps: 1e6 }, calls_per_day: 1e9 },
  }),
  'acme/channels.yaml': { channels: { hook: { type: 'webhook', url } }, people: { ann: { channels: ['hook'] } } },
});

/** All at once, since an idle process hardly disturbs another. */
async function measureIdling(rows: Map<unknown, object>) {
  await delay(SECONDS.settling * 1000);
  const before = [...rows].map(([one, row]) => [one, row, cpuMs([one.pid])]);
  await delay(SECONDS.idle * 1000);
  for (const [one, row, from] of before) {
    row['idle CPU %'] = ((cpuMs([one.pid]) - from) / SECONDS.idle / 10).toFixed(1);
    row['idle MB'] = megabytes(one, 'VmRSS');
    row['peak MB'] = megabytes(one, 'VmHWM');
  }
}

async function putUnderLoad(reach) {
  const [kafka, http] = [await kafkaCaller(reach), await httpCaller(reach)];
  for (const call of [(n) => kafka(write(n)), (n) => http(write(n)), (n) => http(mixed(n))])
    await soundLoad(call, { inFlight: IN_FLIGHT, seconds: SECONDS.load });
}

export async function run() {
  await using stack = new AsyncDisposableStack();
  const [stub, folder] = [await startStub(), await scratchFolder()];
  stack.defer(() => (stub.stop(), rm(folder, { recursive: true })));

  const args = ['dev', `${ROOT}examples/refund-desk`, '--mock', '--data', join(folder, 'data')];
  // So that the first start finds no compiled code either.
  const dev = reachProcess('dev', args, { NODE_COMPILE_CACHE: join(folder, 'compiled') });
  stack.defer(() => dev.kill('SIGTERM'));
  const firstRows = [await help(), { process: 'reach dev, first start', ...(await startOf(dev)) }];
  const rows = new Map([[dev, { process: 'reach dev, later starts', ...(await medianOf(3, () => startOf(dev))) }]]);

  const installations = [];
  for (const layout of LAYOUTS) {
    const options = { cluster: true, layout, env: { REACH_KAFKA_PARTITIONS: '' }, processOptions: { keepLogs: false } };
    const reach = stack.adopt(await startInstallation(filesFor(stub.url), options), (one) => one.stop());
    installations.push(reach);
    for (const one of reach.processes) rows.set(one, { process: `reach serve ${one.name}`, ...(await startOf(one)) });
  }
  await measureIdling(rows);
  for (const reach of installations) {
    await putUnderLoad(reach);
    for (const one of reach.processes) rows.get(one)['peak MB'] = megabytes(one, 'VmHWM');
    // Or its backlog of notifications would compete with the next load.
    await Promise.all(reach.processes.map((one) => one.kill()));
  }
  return [...firstRows, ...rows.values()];
}
