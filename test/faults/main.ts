// npm run test:faults [-- short | long | overload | soak | check FOLDER]. See docs/guarantees.md.
import { existsSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { join } from 'node:path';
import { ROOT } from '../support/processes.ts';
import { runBreakages } from './breakages.ts';
import { chanceFrom } from './harness/chance.ts';
import { startCluster } from './harness/cluster.ts';
import { PROBE_ARGS } from './harness/gauges.ts';
import { readRecord, saveRecord } from './harness/record.ts';
import { report } from './report.ts';
import { runOverload, runSoak } from './soak.ts';
import { runStorm, STORMS } from './storm.ts';

const HUNG_AFTER_MINUTES = { short: 15, long: 60, overload: 30, soak: 60, check: 10 };

const [mode = 'short', folderToCheck] = process.argv.slice(2);
const seed = process.env.SEED ?? '1';
let isJudged = false;
const chanceFor = (purpose: string) => chanceFrom(`${seed} ${purpose}`);

/** Saves the record and the product's warnings for a second look. An error in its log is an incident. */
function keep({ reach, traffic: { record } }, name: string): string {
  const logs = reach.processes.flatMap((one) =>
    [...one.logs.splice(0), ...one.printed.splice(0)].map((line) => ({ from: one.name, line })),
  );
  for (const { from, line } of logs)
    if (line.level === 'error') record.incidents.push(`${from} logged an error: ${line.msg}: ${line.err?.message}`);
  const folder = join(ROOT, '.reach', 'faults', `${name}-${seed}`);
  saveRecord(folder, { ...record, logs });
  return folder;
}

async function start(options = {}) {
  const cluster = await startCluster(options);
  process.on('exit', (code) => code && !isJudged && keep(cluster, 'unfinished'));
  return cluster;
}

/** Waits for the end, and judges the record. */
async function conclude({ reach, traffic, cameToRest }, name: string, incidents = []): Promise<boolean> {
  await cameToRest();
  const { record } = traffic;
  record.incidents.push(...incidents);
  const folder = keep({ reach, traffic }, name);
  console.log(`\nThe record is in ${folder}, after ${Math.round(process.uptime())} s.\n`);
  return report(record);
}

async function storm(): Promise<boolean> {
  const cluster = await start();
  await runStorm(cluster, chanceFor, STORMS[mode]);
  const passed = await conclude(cluster, mode);
  return (await runBreakages(cluster, chanceFor('breakages'))) && passed;
}

async function soak(): Promise<boolean> {
  const cluster = await start({ proxied: false, nodeArgs: PROBE_ARGS });
  const { capacity, faults } = await runOverload(cluster, chanceFor('overload'));
  const passed = await conclude(cluster, 'overload', faults);
  if (mode === 'overload') return passed;
  cluster.traffic.startRecord();
  return (await conclude(cluster, 'soak', await runSoak(cluster, chanceFor('soak'), capacity))) && passed;
}

const run = { short: storm, long: storm, overload: soak, soak, check: () => report(readRecord(folderToCheck)) }[mode];
if (!run || (mode === 'check' && !folderToCheck)) {
  console.error('Choose from short, long, overload, soak and check FOLDER.');
  process.exit(2);
}
if (mode === 'check' && !existsSync(join(folderToCheck, 'requests.jsonl'))) {
  console.error(`${folderToCheck} holds no record of a run. Records are kept under .reach/faults/.`);
  process.exit(2);
}
console.log(`${mode}, seed ${seed}, ${availableParallelism()} cores (${cpus()[0].model}), Node ${process.version}`);

// The servers and processes are ended by handlers of `exit`.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => process.exit(1));
setTimeout(() => {
  console.error(`The run has hung: it is not over after ${HUNG_AFTER_MINUTES[mode]} minutes.`);
  process.exit(1);
}, HUNG_AFTER_MINUTES[mode] * 60_000);
const passed = await run();
isJudged = true;
process.exit(passed ? 0 : 1);
