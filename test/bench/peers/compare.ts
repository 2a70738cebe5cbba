// Gives each system its turn, round after round. Only Kafka lasts through the run, so that its JVM stays warm.
import { execFileSync, fork } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { RECIPES } from '../../../deploy/local/recipes.js';
import { printMachine } from '../table.js';
import { cpuMs } from '../usage.ts';
import { readOptions } from './options.js';
import { jsonRows, mediansOf, printReport } from './report.ts';
import { Servers } from './servers.ts';

/** By default a turn's topics would be deleted a minute later, in another system's turn. */
const promptKafka = (folder, ports) => RECIPES.kafka(folder, ports, { 'log.segment.delete.delay.ms': 0 });

const { json, systems, rounds, warmUp, seconds } = readOptions();
await using servers = new Servers();
const kafka = systems.some((name) => name.startsWith('reach')) ? await servers.start(promptKafka) : undefined;

const AT_REST = { lookMs: 500, cpuMs: 20, mostLooks: 60 };

/** So that no turn pays for the last: Kafka goes on deleting and compiling, and unwritten pages would slow fsyncs. */
async function comeToRest() {
  for (let look = 0; kafka && look < AT_REST.mostLooks; look++) {
    const before = cpuMs([kafka.pid]);
    await delay(AT_REST.lookMs);
    if (cpuMs([kafka.pid]) - before <= AT_REST.cpuMs) break;
  }
  execFileSync('sync');
}

async function takeTurn(label: string, settings) {
  await comeToRest();
  const [startedAt, argument] = [performance.now(), JSON.stringify({ ...settings, kafkaPid: kafka?.pid })];
  const child = fork(new URL('turn.ts', import.meta.url), [argument], { env: { ...process.env, ...kafka?.variables } });
  let figures;
  child.on('message', (message) => (figures = message));
  if ((await once(child, 'close'))[0] !== 0) throw new Error(`${settings.system} failed.`);
  const took = Math.round((performance.now() - startedAt) / 1000);
  console.error(`${label}: ${settings.system}, ${figures.busy.perSecond} calls/s, in a turn of ${took} s`);
  return figures;
}

printMachine();
// The JVM compiles for about a minute under load, and meanwhile takes several times the CPU of a broker in service.
if (kafka) await takeTurn('warming Kafka', { system: 'reach', warmUp: 7 * warmUp, seconds });
const turns = Object.fromEntries(systems.map((system) => [system, []]));
for (let round = 1; round <= rounds; round++)
  for (const system of systems) turns[system].push(await takeTurn(`round ${round}`, { system, warmUp, seconds }));

const medians = Object.fromEntries(systems.map((system) => [system, mediansOf(turns[system])]));
if (json) writeFileSync(json, `${JSON.stringify(jsonRows(medians), null, 2)}\n`);
printReport(medians, turns);
