// Governed reads and writes with every check on: token, schema, scope, quotas, and for a write a fresh key and a claim.
import { startInstallation } from '../support/installation.ts';
import { readTool } from '../support/workspace.ts';
import { httpCaller, kafkaCaller } from './callers.ts';
import { round, soundLoad, startStub } from './load.ts';
import { refund, REFUND_SCHEMA, refundingTenant } from './refunds.ts';
import { cpuMs, memoryMib, serverPids } from './usage.ts';

const IN_FLIGHT = 256;
const SECONDS = { warmUp: 8, busy: 12, single: 3 };

const LAYOUTS = {
  'one process': { cluster: true, layout: ['all'] },
  'a process each': { cluster: true, layout: ['gateway', 'router', 'permission', 'executor'] },
  'reach dev': { cluster: false },
};

const KINDS = {
  write: (n) => ({ tool: 'refunds', arguments: refund(n), idempotency_key: crypto.randomUUID() }),
  read: (n) => ({ tool: 'orders', arguments: refund(n) }),
};

async function measure(reach, stub, caller, kind) {
  const call = (n) => caller(KINDS[kind](n));
  const pids = [reach.processes.map(({ pid }) => pid), reach.kafka ? serverPids() : []];
  const before = await stub.counts();
  const warmUp = await soundLoad(call, { inFlight: IN_FLIGHT, seconds: SECONDS.warmUp });
  const cpuBefore = pids.map(cpuMs);
  const busy = await soundLoad(call, { inFlight: IN_FLIGHT, seconds: SECONDS.busy });
  const [ownCpu, serverCpu] = pids.map((group, index) => round((cpuMs(group) - cpuBefore[index]) / busy.calls));
  const [ownMib, serverMib] = pids.map((group) => Math.round(memoryMib(group)));
  const single = await soundLoad(call, { inFlight: 1, seconds: SECONDS.single });

  const after = await stub.counts();
  const writes = kind === 'write' ? warmUp.calls + busy.calls + single.calls : 0;
  if (after.hits - before.hits !== writes || after.keys - before.keys !== writes)
    throw new Error('The backend did not see each write once.');
  return {
    'calls/s': busy.perSecond,
    'p50 ms': busy.p50,
    'p99 ms': busy.p99,
    'alone p50': single.p50,
    'alone p99': single.p99,
    'CPU ms': ownCpu,
    'servers CPU ms': serverCpu,
    MiB: ownMib,
    'servers MiB': serverMib,
  };
}

/** `only` narrows the rows, such as "one process Kafka write". */
export async function run(only = '') {
  const rows = [];
  const stub = await startStub();
  const files = refundingTenant(stub.url, { tools: [readTool('orders', { input_schema: REFUND_SCHEMA })] });
  try {
    for (const [services, options] of Object.entries(LAYOUTS)) {
      const wanted = (options.cluster ? ['Kafka', 'HTTP'] : ['HTTP'])
        .flatMap((via) => Object.keys(KINDS).map((kind) => ({ services, via, kind })))
        .filter((row) => Object.values(row).join(' ').includes(only));
      if (!wanted.length) continue;
      const reach = await startInstallation(files, {
        ...options,
        env: { REACH_KAFKA_PARTITIONS: '' },
        processOptions: { keepLogs: false },
      });
      try {
        for (const [via, group] of Map.groupBy(wanted, (row) => row.via)) {
          const caller = await (via === 'Kafka' ? kafkaCaller : httpCaller)(reach);
          for (const row of group) rows.push({ ...row, ...(await measure(reach, stub, caller, row.kind)) });
        }
      } finally {
        await reach.stop();
      }
    }
  } finally {
    stub.stop();
  }
  return rows;
}
