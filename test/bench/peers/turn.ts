// One system's turn: start it empty, warm it, measure it and check it. This process is the caller.
import assert from 'node:assert/strict';
import { availableParallelism } from 'node:os';
import { setTimeout as delay } from 'node:timers/promises';
import { times } from '../../support/waiting.ts';
import { soundLoad, startStub } from '../load.ts';
import { refund } from '../refunds.ts';
import { cpuMs, machineCpuMs, ownCpuMs, residentMib, sum } from '../usage.ts';
import { IN_FLIGHT } from './job.ts';
import { Servers } from './servers.ts';

const REPEATS = 20;
/** The last spans are still on their way when they are counted. */
const LEAST_TRACED_SHARE = 0.95;
const SETTLE_MS = 300;
const STALLED_AFTER_MS = 300_000;

const { system: name, warmUp, seconds, kafkaPid } = JSON.parse(process.argv[2]);
const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));
const newCall = (n: number) => ({ tool: 'refunds', arguments: refund(n), idempotency_key: crypto.randomUUID() });
let made = 0;

function run(call, options) {
  return soundLoad(async () => {
    const data = newCall(made);
    const { orderId } = await call(data, made++);
    return { status: orderId === data.arguments.orderId ? 'succeeded' : "another call's result" };
  }, options);
}

/** The figures under load, with what each process spent on them. */
async function underLoad({ call, parts, isInCaller }, stub) {
  const spentSoFar = () => ({
    ...mapValues({ ...parts, stub }, ({ pid }) => cpuMs([pid])),
    caller: ownCpuMs(),
  });
  const counted = isInCaller ? { caller: process } : parts;
  const samples = [];
  const sample = () => samples.push(mapValues(counted, ({ pid }) => residentMib(pid, { alone: isInCaller })));
  const [sampler, before, machineBefore, from] = [setInterval(sample, 1000), spentSoFar(), machineCpuMs(), Date.now()];
  const busy = await run(call, { inFlight: IN_FLIGHT, seconds });
  const spent = mapValues(spentSoFar(), (ms, part) => ms - before[part]);
  const [machine, capacity] = [machineCpuMs() - machineBefore, (Date.now() - from) * availableParallelism()];
  clearInterval(sampler);
  sample();
  return {
    busy,
    cpuMs: sum(Object.keys(counted).map((part) => spent[part])) / busy.calls,
    cpuMsOf: mapValues(spent, (ms) => ms / busy.calls),
    peakMib: Math.max(...samples.map((sizes) => sum(Object.values(sizes)))),
    peakMibOf: mapValues(counted, (_, part) => Math.max(...samples.map((sizes) => sizes[part]))),
    idleShare: Math.max(0, 1 - machine / capacity),
    othersShare: Math.max(0, (machine - sum(Object.values(spent))) / capacity),
  };
}

async function oneAtATime(call) {
  await delay(SETTLE_MS);
  return run(call, { inFlight: 1, seconds: seconds / 4 });
}

async function checkRepeats(call) {
  const calls = times(REPEATS, newCall);
  const first = await Promise.all(calls.map(call));
  assert.deepEqual(await Promise.all(calls.map(call)), first, 'A repeated key did not get the recorded result.');
}

async function takeTurn() {
  await using servers = new Servers();
  const stub = servers.adopt(await startStub(), ({ stop }) => void stop());
  const { start } = await import(`./systems/${name.split('-')[0]}.ts`);
  const system = await start({ system: name, servers, stubUrl: stub.url, kafkaPid });

  await run(system.call, { inFlight: IN_FLIGHT, seconds: warmUp });
  const figures = await underLoad(system, stub);
  if (system.tracedCalls) figures.tracedShare = (await system.tracedCalls()) / made;
  else figures.alone = await oneAtATime(system.call);
  assert.ok((figures.tracedShare ?? 1) >= LEAST_TRACED_SHARE, 'Spans were dropped.');
  if (system.callOverHttp) {
    await run(system.callOverHttp, { inFlight: IN_FLIGHT, seconds: warmUp / 4 });
    figures.aloneOverHttp = await oneAtATime(system.callOverHttp);
  }

  if (!system.isInCaller) await checkRepeats(system.call);
  const writes = made + (system.isInCaller ? 0 : REPEATS);
  const { hits, keys } = await stub.counts();
  assert.deepEqual({ hits, keys }, { hits: writes, keys: writes }, 'The stub did not see each write once.');
  return figures;
}

setTimeout(() => assert.fail('The turn has stalled.'), STALLED_AFTER_MS + 2000 * (warmUp + seconds));
process.send(await takeTurn(), () => process.exit());
