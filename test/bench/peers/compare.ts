// Gives each system its turn, round after round.
import { execFileSync, fork } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { printMachine } from '../table.js';
import { startBroker } from './broker.ts';
import { readOptions } from './options.js';
import { jsonRows, mediansOf, printReport } from './report.ts';
import { Servers } from './servers.ts';

const { json, systems, rounds, warmUp, seconds } = readOptions();
await using servers = new Servers();
const kafka = systems.some((name) => name.startsWith('reach')) ? await startBroker(servers) : undefined;

async function takeTurn(label: string, settings) {
  // Or what the last turn left unwritten would slow this one's fsyncs.
  execFileSync('sync');
  const [startedAt, argument] = [performance.now(), JSON.stringify({ ...settings, kafkaPid: kafka?.pid })];
  const child = fork(new URL('turn.ts', import.meta.url), [argument], { env: { ...process.env, ...kafka?.variables } });
  let figures;
  child.on('message', (message) => (figures = message));
  if ((await once(child, 'close'))[0] !== 0) throw new Error(`${settings.system} failed.`);
  await kafka?.empty();
  const took = Math.round((performance.now() - startedAt) / 1000);
  console.error(`${label}: ${settings.system}, ${figures.busy.perSecond} calls/s, in a turn of ${took} s`);
  return figures;
}

printMachine();
// The JVM compiles for about a minute under load, and meanwhile takes several times the CPU of a broker in service.
for (const system of kafka ? ['reach-100', 'reach'] : [])
  await takeTurn('warming Kafka', { system, warmUp: 3 * warmUp, seconds });
const turns = Object.fromEntries(systems.map((system) => [system, []]));
for (let round = 1; round <= rounds; round++)
  for (const system of systems) turns[system].push(await takeTurn(`round ${round}`, { system, warmUp, seconds }));

const medians = Object.fromEntries(systems.map((system) => [system, mediansOf(turns[system])]));
if (json) writeFileSync(json, `${JSON.stringify(jsonRows(medians), null, 2)}\n`);
printReport(medians, turns);
