import * as fc from 'fast-check';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Interrupted } from './failures.ts';
import { Lifecycle } from './lifecycle.ts';
import { Slots } from './slots.ts';

it('admits in order of arrival and never more than its size, even if a slot is given back twice', async () => {
  await fc.assert(
    fc.asyncProperty(fc.integer({ min: 1, max: 4 }), fc.array(fc.nat(3)), async (size, durations) => {
      const slots = new Slots(size, new Lifecycle());
      const admitted = [];
      let inside = 0;
      const work = async (turns, index) => {
        const release = await slots.take(Infinity);
        admitted.push(++inside > size ? 'too many' : index);
        for (let turn = 0; turn < turns; turn++) await nextTurn();
        inside--;
        release();
        release();
      };
      await Promise.all(durations.map(work));
      expect([admitted, slots.idle]).toEqual([[...durations.keys()], true]);
    }),
  );
});

it('turns a waiter away when the queue is full, its deadline comes, or the process stops', async () => {
  const lifecycle = new Lifecycle();
  const slots = new Slots(1, lifecycle);
  await slots.take(Infinity);
  const waiting = slots.take(Infinity);
  expect([await slots.take(Infinity, 1), await slots.take(Date.now() + 5)]).toEqual(['full', 'late']);
  lifecycle.stop();
  await expect(waiting).rejects.toThrow(Interrupted);
});

it('serves its lines in turn, and counts each by itself', async () => {
  const slots = new Slots(1, new Lifecycle());
  const release = await slots.take(Infinity);
  const admitted = [];
  const waiters = ['a1', 'a2', 'a3', 'a4', 'b1', 'b2', 'c1'].map(async (name) => {
    const slot = await slots.take(Infinity, 3, name[0]);
    admitted.push(slot === 'full' ? `${name} refused` : name);
    if (slot !== 'full') slot();
  });
  release();
  await Promise.all(waiters);
  expect(admitted).toEqual(['a4 refused', 'a1', 'b1', 'c1', 'a2', 'b2', 'a3']);
});
