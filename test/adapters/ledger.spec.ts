import { reachError, refuse } from '@reach/contracts';
import * as fc from 'fast-check';
import { ANSWERS, simulate } from './simulated-executors.ts';
import { SCHEMAS } from '../../apps/cli/src/node/services.ts';
import { LEDGER_STATEMENTS } from '../../apps/executor/src/ledger/ledger.store.ts';
import { openTestDatabase } from '../support/database.ts';
import { revisionOf } from '../support/revision.ts';
import { writeTool } from '../support/workspace.ts';

let database, close;
beforeAll(async () => void ({ database, close } = await openTestDatabase(SCHEMAS)));
afterAll(() => close());

/** The plan that a prepared statement settles on, after the given SQL, which is then undone. */
function planOf(name, before = '') {
  const text = LEDGER_STATEMENTS[name];
  const parameters = [...new Set(text.match(/\$\d+/g))].map(() => "'{a,b}'");
  return database.transaction(async (manager) => {
    await manager.query(`SAVEPOINT before; ${before}; SET LOCAL plan_cache_mode = force_generic_plan`);
    await manager.query(`PREPARE pinned AS ${text}`);
    const plan = await manager.query(`EXPLAIN (FORMAT JSON) EXECUTE pinned (${parameters.join()})`);
    await manager.query('DEALLOCATE pinned; ROLLBACK TO before');
    return JSON.stringify(plan);
  });
}

it.each([
  ['change', ['ledger_pkey']],
  ['postpone', ['ledger_pkey']],
  ['find', ['ledger_by_resource', 'ledger_key', 'ledger_lock', 'ledger_pkey']],
])('on a young table, %s uses only %j', async (name, indexes) => {
  const plan = await planOf(name);
  expect(plan).not.toContain('Seq Scan');
  expect([...new Set(plan.match(/(?<="Index Name":")\w+/g))].sort()).toEqual(indexes);
});

it.each(['change', 'postpone'])('among settled rows, %s takes time in line with its batch', async (name) => {
  const settledRows = `
    INSERT INTO executor.ledger (id, tenant, agent, is_write, state, epoch)
    SELECT n, 'acme', 'helpdesk', true, 'settled', n FROM generate_series(1, 5000) n;
    ANALYZE executor.ledger`;
  expect(await planOf(name, settledRows)).not.toContain('Nested Loop');
});

it('goes on after a statement has failed', async () => {
  const divide = (by) => database.query({ name: 'divide', text: 'SELECT 6 / $1::int AS n' }, [by]);
  await expect(divide(0)).rejects.toThrow('division by zero');
  expect(await divide(2)).toEqual([{ n: 3 }]);
});

const revision = revisionOf([
  writeTool('plain'),
  writeTool('locked', { resource: 'one' }),
  writeTool('resendable', { execution: { idempotent: true } }),
]);

// Requests with the same `n` and a key are one write under several ids.
const request = fc.record({
  tool: fc.constantFrom('plain', 'locked', 'resendable'),
  keyed: fc.boolean(),
  held: fc.boolean(),
});
const choice = fc.nat(99);
const action = fc.oneof(
  { weight: 14, arbitrary: fc.record({ does: fc.constant('open'), choice }) },
  { weight: 4, arbitrary: fc.record({ does: fc.constant('deliver'), choice, at: fc.nat(1) }) },
  { weight: 2, arbitrary: fc.record({ does: fc.constant('poll'), at: fc.nat(1) }) },
  {
    weight: 4,
    arbitrary: fc.record({ does: fc.constantFrom('crash', 'pass time', 'lose', 'refuse'), choice, at: fc.nat(1) }),
  },
);

const callOf = ({ tool, keyed, held }, index) => ({
  id: `r${index}`,
  caller: { tenant: 'acme', agent: 'helpdesk' },
  origin: { via: 'kafka', receivedAt: 0, traceparent: `00-${'1'.repeat(32)}-${'1'.repeat(16)}-00`, watchers: [] },
  fingerprint: `f${index}`,
  revision: 'r1',
  deadline: Date.now() + 3_600_000,
  tool,
  arguments: { n: keyed ? `${tool} by key` : `${tool} ${index}` },
  idempotencyKey: keyed ? 'key' : undefined,
  approval: held ? { id: `a${index}`, state: 'approved' } : undefined,
});

async function play(calls, actions, answers) {
  await database.query('DELETE FROM executor.ledger');
  // A call that has waited for approval finds its own held row.
  for (const { id, fingerprint } of calls.filter(({ approval }) => approval)) {
    await database.query(
      `INSERT INTO executor.ledger (id, tenant, agent, is_write, fingerprint, state, epoch)
       VALUES ($1, 'acme', 'helpdesk', true, $2, 'held', 'before')`,
      [`acme/helpdesk/${id}`, fingerprint],
    );
  }
  const world = simulate(database, revision, answers);
  const executors = [world.start(), world.start()];
  const committed = new Set();
  const deliver = (at, call, verdict = { ...call, grant: { rule: 'test', injected: {}, masks: [] } }) =>
    void executors[at].deliver(verdict).then((done) => done && committed.add(call));

  try {
    for (const { does, choice, at } of actions) {
      const call = calls[choice % calls.length];
      if (does === 'open' || does === 'lose') world.open(choice, does === 'lose' ? 'lost' : undefined);
      if (does === 'deliver') deliver(at, call);
      if (does === 'refuse') deliver(at, call, refuse(call, reachError('quota_exceeded', 'A copy met a full quota.')));
      if (does === 'poll') executors[at].poll();
      if (does === 'pass time') await world.passTime();
      if (does === 'crash') executors[at] = await executors[at].crash().then(world.start);
      await world.rest();
    }

    // The faults end. Kafka delivers what was not committed, and paused work goes on.
    for (const call of calls) if (!committed.has(call)) deliver(0, call);
    for (let round = 1; round < 100 && (world.gates.length || committed.size < calls.length); round++) {
      await world.runUntilAllSleep();
      if (round % 5) continue;
      await world.passTime();
      executors[1].poll();
    }
    expect([committed.size, world.failures]).toEqual([calls.length, []]);
    return world;
  } finally {
    await world.end();
  }
}

it('through crashes, pauses past the lease and redeliveries, each request has one outcome and no second effect', async () => {
  const statusesSeen = new Set();
  await fc.assert(
    fc.asyncProperty(
      fc.array(request, { minLength: 1, maxLength: 3 }),
      fc.array(action, { minLength: 20, maxLength: 70, size: 'max' }),
      fc.array(fc.constantFrom('done', ...ANSWERS), { minLength: 1, maxLength: 4 }),
      async (requests, actions, answers) => {
        const calls = requests.map(callOf);
        const { published, received } = await play(calls, actions, answers);
        const resultsOf = (call) =>
          published.filter(
            (event) => JSON.parse(event).type === 'reach.result' && JSON.parse(event).data.request_id === call.id,
          );
        for (const call of calls) expect(new Set(resultsOf(call)).size).toBe(1);

        for (const [n, same] of Map.groupBy(calls, (call) => call.arguments.n)) {
          const statuses = same.map((call) => JSON.parse(resultsOf(call)[0]).data.status);
          const sends = received.filter((hit) => hit.n === n && hit.sent);
          const effects = sends.filter(({ acted }) => acted).length;
          const isResendable = same[0].tool === 'resendable';
          expect({
            twice: isResendable
              ? new Set(sends.map(({ key }) => key)).size > 1
              : effects > 1 || sends.length > same.length,
            claimedButAbsent: statuses.includes('succeeded') && !effects,
            deniedButDone: effects > 0 && !statuses.includes('succeeded') && !statuses.includes('unknown'),
            rejectedButSent: sends.length > 0 && statuses.every((status) => status === 'rejected'),
          }).toEqual({ twice: false, claimedButAbsent: false, deniedButDone: false, rejectedButSent: false });
          statuses.forEach((status) => statusesSeen.add(status));
        }
      },
    ),
    { numRuns: 300, endOnFailure: true },
  );
  expect([...statusesSeen].sort()).toEqual(['failed', 'rejected', 'succeeded', 'unknown']);
}, 240_000);
