import * as fc from 'fast-check';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Batcher } from './batcher.ts';
import { Unavailable } from './failures.ts';

it('gives each item its own answer, fails only the bad ones, and keeps one flush in flight', async () => {
  await fc.assert(
    fc.asyncProperty(
      fc.array(fc.integer({ min: -3, max: 20 })),
      fc.integer({ min: 1, max: 8 }),
      async (items, maxItems) => {
        let inFlight = 0;
        const batcher = new Batcher(
          async (batch) => {
            if (inFlight++ || batch.length > maxItems) return batch.map(() => 'over a limit');
            await nextTurn();
            inFlight--;
            if (batch.some((item) => item < 0)) throw new Error('bad');
            return batch.map((item) => 2 * item);
          },
          { maxItems },
        );
        const answers = await Promise.all(items.map((item) => batcher.add(item).catch(({ message }) => message)));
        expect(answers).toEqual(items.map((item) => (item < 0 ? 'bad' : 2 * item)));
      },
    ),
  );
});

it('keeps a batch within its bytes, and sends a larger item alone', async () => {
  const batches = [];
  const batcher = new Batcher(async (batch) => void batches.push(batch), { maxBytes: 10, bytesOf: (size) => size });
  await Promise.all([4, 4, 4, 30, 1].map((size) => batcher.add(size)));
  expect(batches).toEqual([[4, 4], [4], [30], [1]]);
});

it('does not split a batch that met an outage', async () => {
  let flushes = 0;
  const batcher = new Batcher(() => Promise.reject(new Unavailable('Kafka', new Error(`try ${++flushes}`))));
  const ends = await Promise.allSettled([1, 2, 3].map((item) => batcher.add(item)));
  expect([flushes, ends.map(({ status }) => status)]).toEqual([1, ['rejected', 'rejected', 'rejected']]);
});

it('splits a batch only for the errors that it is told blame an item', async () => {
  const failAt = (bad) => async (batch) => batch.includes(bad) && Promise.reject(new Error(bad));
  const statusesWith = async (bad) => {
    const batcher = new Batcher(failAt(bad), { blamesAnItem: ({ message }) => message === 'too large' });
    return (await Promise.allSettled(['sound', bad].map((item) => batcher.add(item)))).map(({ status }) => status);
  };
  expect(await statusesWith('too large')).toEqual(['fulfilled', 'rejected']);
  expect(await statusesWith('no broker')).toEqual(['rejected', 'rejected']);
});
