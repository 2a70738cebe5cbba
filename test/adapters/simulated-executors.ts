// The executor's own classes on a real database. Every statement, send, answer and sleep waits at a gate, so that a
// test decides the order of all of them, and where a process dies.
import 'reflect-metadata';
import { Bus } from '@reach/bus';
import { Catalog, Switches } from '@reach/catalog';
import { Topics } from '@reach/contracts';
import { Counters, MemoryCounters, Signals } from '@reach/counters';
import { Database } from '@reach/database';
import { CallbackUrls } from '@reach/identity';
import { Interrupted, isTransient, Lifecycle, Unavailable } from '@reach/runtime';
import { Results } from '@reach/service';
import { BackendNews, RequestStates } from '@reach/status';
import { log, Trace } from '@reach/telemetry';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Adapters } from '../../apps/executor/src/adapters/adapters.ts';
import { Backends } from '../../apps/executor/src/backends/backends.ts';
import { ExecuteHandler } from '../../apps/executor/src/calls/execute.handler.ts';
import { DueCalls } from '../../apps/executor/src/follow-ups/due-calls.ts';

log.level = 'silent';

const realNow = performance.now.bind(performance);
let skippedMs = 0;
performance.now = () => realNow() + skippedMs;

export const ANSWERS = ['done', 'refused', 'acted, then 500', 'acted, then reset', 'unreachable'];

export function simulate(database, revision, answers: string[]) {
  const world = { gates: [], received: [], published: [], failures: [], statements: 0 };
  const everyProcess = [];

  function start() {
    const self = { dead: false, poll: undefined };
    const gate = (kind) =>
      new Promise((open, fail) =>
        self.dead ? fail(new Interrupted()) : world.gates.push({ kind, open, fail, of: self }),
      );
    const watch = (work) => work.catch((error) => isTransient(error) || world.failures.push(error));

    const lifecycle = Object.assign(new Lifecycle(), {
      sleep: () => gate('sleep'),
      waitOut: () => gate('sleep'),
      spawn: (_name, work) => void watch(work),
      every: (_name, _ms, work) => void (self.poll = () => watch(work())),
      async persist(work) {
        for (;;) {
          try {
            return await work();
          } catch (error) {
            if (!(error instanceof Unavailable)) throw error;
          }
        }
      },
    });
    const gatedDatabase = {
      async query(...query) {
        await gate('statement');
        world.statements++;
        const rows = await database.query(...query).finally(() => world.statements--);
        if ((await gate('acknowledgement')) === 'lost') throw new Unavailable('PostgreSQL', new Error('reset'));
        return rows;
      },
    };
    const adapter = {
      endpoints: ['backend'],
      check: () => [],
      close: async () => {},
      async send(_endpoint, { arguments: { n }, idempotencyKey }, exchange) {
        await gate('send');
        const answer = answers[world.received.length % answers.length];
        world.received.push({
          n,
          key: idempotencyKey,
          sent: answer !== 'unreachable',
          acted: /done|acted/.test(answer),
        });
        if (answer === 'unreachable') throw new Error(answer);
        exchange.sending();
        await gate('answer');
        if (answer.endsWith('reset')) throw new Error(answer);
        return { status: { done: 200, refused: 409 }[answer] ?? 500, headers: {}, body: { n } };
      },
    };
    const bus = {
      topics: new Topics(),
      send: async () => {},
      async publish(topic, _key, event) {
        await gate('publish');
        if (topic.endsWith('.results')) world.published.push(event);
      },
    };
    const catalog = { of: async () => revision, current: async () => revision };
    const signals = new Signals();
    const made = new Map([
      [Adapters, { open: () => adapter }],
      [BackendNews, new BackendNews(signals)],
      [Bus, bus],
      [CallbackUrls, {}],
      [Catalog, catalog],
      [Counters, new MemoryCounters()],
      [Database, gatedDatabase],
      [Lifecycle, lifecycle],
      [RequestStates, new RequestStates(gatedDatabase)],
      [Results, new Results(bus, catalog)],
      [Signals, signals],
      [Switches, new Switches(gatedDatabase)],
    ]);
    const get = (type) =>
      made.get(type) ??
      made.set(type, new type(...(Reflect.getMetadata('design:paramtypes', type) ?? []).map(get))).get(type);
    get(DueCalls).onApplicationBootstrap();
    everyProcess.push(self);

    return Object.assign(self, {
      /** Resolves with true once the call's offset could be committed. */
      deliver: (call) =>
        watch(get(ExecuteHandler).execute(call, Trace.start('delivery', undefined))).then((error) => !error),
      async crash() {
        self.dead = true;
        lifecycle.stop();
        for (const { fail } of world.gates.filter(({ of }) => of === self)) fail(new Interrupted());
        world.gates = world.gates.filter(({ of }) => of !== self);
        await get(Backends).onApplicationShutdown();
      },
    });
  }

  return Object.assign(world, {
    start,
    /** Resolves when everything waits at a gate again. */
    async rest() {
      for (let calm = 0; calm < 3; calm = world.statements ? 0 : calm + 1) await nextTurn();
    },
    open(choice: number, how?: 'lost') {
      world.gates.splice(choice % world.gates.length, 1)[0]?.open(how);
    },
    /** Wakes those who sleep, and opens every other gate as it comes. */
    async runUntilAllSleep() {
      for (const { open } of world.gates.splice(0)) open();
      for (;;) {
        await world.rest();
        const next = world.gates.findIndex(({ kind }) => kind !== 'sleep');
        if (next < 0) return;
        world.open(next);
      }
    },
    /** Every lease runs out, on the database's clock and on the processes'. */
    async passTime() {
      skippedMs += 60_000;
      await database.query('UPDATE executor.ledger SET due_at = now() WHERE due_at IS NOT NULL');
    },
    end: () => Promise.all(everyProcess.map((one) => one.crash())),
  });
}
