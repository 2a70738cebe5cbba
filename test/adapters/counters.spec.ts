import { bucket, connectRedis, MemoryCounters, Signals } from '@reach/counters';
import { IN_CLUSTER } from '../support/installation.ts';
import { times, until } from '../support/waiting.ts';

// Two replicas. In one process they are the same objects.
let replicas;
beforeAll(async () => {
  const prefix = crypto.randomUUID();
  const local = { counters: new MemoryCounters(), signals: new Signals(), close() {} };
  replicas = await Promise.all(
    times(2, async () => (IN_CLUSTER ? connectRedis(process.env.REACH_REDIS_URL, prefix) : local)),
  );
});
afterAll(() => replicas.forEach((replica) => replica.close()));

const window = (max, windowMs = 600_000) => ({ key: crypto.randomUUID(), max, windowMs });
const take = (limits, n = 0) => replicas[n % 2].counters.take(limits);

it('admits exactly the limit, however many ask at once on however many replicas', async () => {
  const limit = window(100);
  const takings = await Promise.all(times(300, (n) => take([limit], n)));
  expect(takings.filter(({ exceeded }) => exceeded === undefined)).toHaveLength(100);
});

it('counts against all limits or none, and names the one that is full', async () => {
  const [roomy, tight] = [window(2), window(1)];
  await take([roomy, tight]);
  expect(await take([roomy, tight])).toEqual({ exceeded: 1, waitMs: expect.any(Number) });
  expect([(await take([roomy])).exceeded, (await take([roomy])).exceeded]).toEqual([undefined, 0]);
});

it('opens a new window when the old one is over', async () => {
  const limit = window(1, 300);
  expect((await Promise.all([take([limit]), take([limit])])).map(({ exceeded }) => exceeded)).toEqual([undefined, 0]);
  await until('the next window', async () => (await take([limit])).exceeded === undefined);
});

it('lets a burst through, books turns for those who can wait, and refuses the rest', async () => {
  const limit = bucket(crypto.randomUUID(), { qps: 0.01, burst: 2 }, 250_000);
  const takings = await Promise.all(times(5, () => take([limit])));
  expect(takings.map(({ exceeded, waitMs }) => [exceeded, Math.round(waitMs / 100_000)])).toEqual([
    [undefined, 0],
    [undefined, 0],
    [undefined, 1],
    [undefined, 2],
    [0, 3],
  ]);
});

it('brings a signal to another replica', async () => {
  const heard = [];
  replicas[1].signals.listen('news', (message) => heard.push(message));
  await until('the signal', () => replicas[0].signals.broadcast('news', { n: 1 }) ?? heard.length);
  expect(heard[0]).toEqual({ n: 1 });
});
