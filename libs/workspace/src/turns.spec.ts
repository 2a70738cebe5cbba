import { inTurns } from './turns.ts';

it('lets other work run between items that keep the thread busy', async () => {
  const order = [];
  setImmediate(() => order.push('other'));
  for await (const item of inTurns(['a', 'b'])) {
    order.push(item);
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
  }
  expect(order).toEqual(['a', 'other', 'b']);
});
