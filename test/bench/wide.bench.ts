// Every feature through every interface: at a usual size, and then with one thing at a time made large.
// The filter is SIZES:ROWS, two patterns such as "usual|tools:MCP|ask".
import { setTimeout as delay } from 'node:timers/promises';
import { httpCaller, kafkaCaller } from './callers.ts';
import { median, round, soundLoad } from './load.ts';
import { refund } from './refunds.ts';
import { cpuMs, residentMib } from './usage.ts';
import { measuresOf } from './wide/measures.ts';
import { startScene } from './wide/scene.ts';

const USUAL = { tenants: 100, tools: 500, history: 500, ledger: 0 };
// Tenants come last, because their topics stay on the broker.
const SIZES = {
  usual: {},
  '5,000 tools': { tools: 5000 },
  '10× history': { history: 5000 },
  '5M ledger rows': { ledger: 5_000_000 },
  '1,000 tenants': { tenants: 1000 },
};
const MS = { perMeasure: 300, longRun: 1000, noticeable: 100, idle: 3000 };
let serial = 10_000;

/** The median ms of the runs after the first. That one loads and compiles, and is shown if it stands out. */
async function timed({ prepare, run }) {
  async function once() {
    const prepared = await prepare?.(++serial);
    const from = performance.now();
    await run(++serial, prepared);
    return performance.now() - from;
  }
  const [first, spans] = [await once(), []];
  const [end, least] = [performance.now() + MS.perMeasure, first > MS.longRun ? 1 : 3];
  while (spans.length < least || performance.now() < end) spans.push(await once());
  const usual = round(median(spans));
  return first > Math.max(MS.noticeable, 10 * usual) ? `${usual} (${round(first)})` : usual;
}

function overallMeasures({ reach, others, startMs }) {
  const { pid } = reach.processes[0];
  const spread = (callerFor) => async () => {
    const call = await callerFor(reach, others);
    const write = (n) => call({ tool: 'refunds', arguments: refund(n), idempotency_key: crypto.randomUUID() }, n);
    await soundLoad(write, { inFlight: 256, count: 3000 });
    return (await soundLoad(write, { inFlight: 256, seconds: 2 })).perSecond;
  };
  async function idleCpu() {
    const before = cpuMs([pid]);
    await delay(MS.idle);
    return round((100 * (cpuMs([pid]) - before)) / MS.idle);
  }
  return [
    { what: 'writes a second, over all tenants', via: 'Kafka', figure: spread(kafkaCaller) },
    { what: 'writes a second, over all tenants', via: 'HTTP', figure: spread(httpCaller) },
    { what: 'first start, making the topics', via: '', figure: () => round(startMs) },
    { what: '% of a core when idle', via: '', figure: () => delay(1000).then(idleCpu) },
    { what: 'MiB at the end', via: '', figure: () => Math.round(residentMib(pid)) },
  ];
}

export async function run(filter = '') {
  const [sizes, wanted] = [...filter.split(':'), ''].map((pattern) => new RegExp(pattern, 'i'));
  const rows = {};
  for (const [column, change] of Object.entries(SIZES).filter(([name]) => sizes.test(name))) {
    await using stack = new AsyncDisposableStack();
    const scene = await startScene(stack, { ...USUAL, ...change });
    for (const { what, via, figure, ...measure } of [...measuresOf(scene), ...overallMeasures(scene)]) {
      const name = `${what} ${via}`;
      if (!wanted.test(name)) continue;
      (rows[name] ??= { what, via })[column] = await (figure?.() ?? timed(measure));
      console.error(`${column}: ${name}: ${rows[name][column]}`);
    }
  }
  return Object.values(rows);
}
