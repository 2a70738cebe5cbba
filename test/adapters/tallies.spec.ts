import 'reflect-metadata';
import { connectRedis, MemoryCounters } from '@reach/counters';
import { Lifecycle } from '@reach/runtime';
import * as fc from 'fast-check';
import { SCHEMAS } from '../../apps/cli/src/node/services.ts';
import { Reserves } from '../../apps/permission/src/quotas/reserves.ts';
import { TallyStore } from '../../apps/permission/src/quotas/tally.store.ts';
import { UsageHandler } from '../../apps/permission/src/quotas/usage.handler.ts';
import { openTestDatabase } from '../support/database.ts';
import { IN_CLUSTER } from '../support/installation.ts';
import { revisionOf } from '../support/revision.ts';
import { times, until } from '../support/waiting.ts';

let close, replicas;
beforeAll(async () => {
  const opened = await openTestDatabase(SCHEMAS);
  close = opened.close;
  replicas = times(3, () => new TallyStore(opened.database, new Lifecycle()));
});
afterAll(() => close());

const tally = (max, windowMs = 600_000) => ({ key: crypto.randomUUID(), max, windowMs });
const usedOf = async (...tallies) => (await replicas[0].read(tallies)).map(({ count }) => count);

it('holds exactly what was charged and not refunded, whatever replicas and copies do at once', async () => {
  const charge = fc.record({
    cents: fc.nat(400),
    from: fc.shuffledSubarray([0, 1], { minLength: 1 }),
    undone: fc.boolean(),
  });
  await fc.assert(
    fc.asyncProperty(fc.array(charge, { maxLength: 12 }), async (drawn) => {
      const tallies = [tally(10), tally(7.5)];
      const charges = drawn.map((one) => ({
        ...one,
        id: crypto.randomUUID(),
        spendings: one.from.map((index) => ({ ...tallies[index], amount: `${one.cents / 100}` })),
      }));
      const answers = await Promise.all(charges.map((one) => Promise.all(replicas.map((store) => store.charge(one)))));
      const taken = charges.filter((_, index) => answers[index].some(({ exceeded }) => exceeded === null));
      const sums = (those) =>
        [0, 1].map((index) => those.reduce((sum, one) => sum + (one.from.includes(index) ? one.cents : 0), 0));
      const fits = (those) => sums(those)[0] <= 1000 && sums(those)[1] <= 750;
      expect([fits(taken), charges.some((one) => !taken.includes(one) && fits([...taken, one]))]).toEqual([
        true,
        false,
      ]);

      await Promise.all(
        charges.filter(({ undone }) => undone).flatMap(({ id }) => replicas.map((store) => store.refund(id))),
      );
      expect(await usedOf(...tallies)).toEqual(sums(taken.filter(({ undone }) => !undone)).map((cents) => cents / 100));
    }),
    { numRuns: 40 },
  );
});

it('begins a new window empty, and refunds nothing into it', async () => {
  const brief = tally(1, 200);
  const charge = async (id, windowMs) =>
    (await replicas[0].charge({ id, spendings: [{ ...brief, windowMs, amount: '1' }] })).exceeded === null;
  await charge('earlier', 200);
  await until('the next window', () => charge('later', 600_000));
  await replicas[0].refund('earlier');
  expect(await usedOf(brief)).toEqual([1]);
});

it('hands a large limit out in blocks, and never more than it holds', async () => {
  const large = tally(10_000);
  await replicas[0].charge({ id: 'most', spendings: [{ ...large, amount: '9905' }] });
  const reserves = replicas.map((store) => new Reserves(store));
  const taken = (await Promise.all(times(300, (n) => reserves[n % 3].take(large)))).filter(Boolean);
  expect([taken.length, await usedOf(large)]).toEqual([90, [9995]]);
});

it("charges model tokens once, and refuses the caller whose day's worth is used", async () => {
  const revision = revisionOf([], { quotas: { per_user: { model_tokens_per_day: 1000 } } });
  const usage = new UsageHandler({ expect: async () => revision }, new MemoryCounters(), undefined, replicas[0]);
  const by = (user) => ({ caller: { tenant: 'acme', agent: 'helpdesk', user } });
  for (const id of ['a', 'a']) await usage.chargeTokens({ ...by('ann'), id, tokens: 600 });
  expect(await usage.checkTokens(by('ann'))).toEqual({});
  await usage.chargeTokens({ ...by('ann'), id: 'b', tokens: 600 });
  expect(await Promise.all([by('ann'), by('bob')].map((spender) => usage.checkTokens(spender)))).toEqual([
    { refusal: expect.objectContaining({ type: 'quota_exceeded', retry_after_ms: expect.any(Number) }) },
    {},
  ]);
  expect(await usage.read({ tenant: 'acme' })).toMatchObject([{ rule: 'quotas.model_tokens_per_day', used: 1200 }]);
});

it('counts the copies of a named call once in a window, even a full one', async () => {
  const redis = IN_CLUSTER ? await connectRedis(process.env.REACH_REDIS_URL, crypto.randomUUID()) : undefined;
  const counters = redis?.counters ?? new MemoryCounters();
  const window = tally(1);
  const takings = await Promise.all(
    ['a', 'a', 'b', 'b'].map((key) => counters.take([window], { key, forMs: 600_000 })),
  );
  const [{ count }] = await counters.read([window]);
  redis?.close();
  expect([takings.map(({ exceeded, repeated }) => exceeded ?? repeated), count]).toEqual([[undefined, true, 0, 0], 1]);
});
