import { setImmediate as nextTurn } from 'node:timers/promises';
import { times } from '../../../../test/support/waiting.ts';
import { Lane } from './lane.ts';

async function laneAfterRebalance() {
  const [handled, done] = [[], []];
  const { promise: handling, resolve: finish } = Promise.withResolvers();
  const handle = ({ value }) => handled.push(`${value}`) && handling;
  const lane = new Lane({ concurrency: 10, handle, setPaused() {}, allowance() {} });
  const fetch = async (name, text) => {
    lane.push({ record: { partition: 0, offset: '7', value: Buffer.from(text) }, onDone: () => done.push(name) });
    await nextTurn();
  };
  await fetch('before', 'a');
  lane.dropWaiting();
  return { handled, done, fetch, finish: () => nextTurn(finish()) };
}

it('does not start a running record again after a rebalance, and ends the copy with it', async () => {
  const { handled, done, fetch, finish } = await laneAfterRebalance();
  await fetch('after', 'a');
  expect([handled, done]).toEqual([['a'], []]);
  await finish();
  expect(done).toEqual(['after']);
});

it('handles another record at the same offset', async () => {
  const { handled, fetch } = await laneAfterRebalance();
  await fetch('after', 'b');
  expect(handled).toEqual(['a', 'b']);
});

it('handles a copy that comes when the first has ended', async () => {
  const { handled, done, fetch, finish } = await laneAfterRebalance();
  await finish();
  await fetch('after', 'a');
  expect([handled, done]).toEqual([
    ['a', 'a'],
    ['before', 'after'],
  ]);
});

it('begins no more than it is allowed in a turn, and drains the whole of a backlog', async () => {
  const allowances = [3, 0, 5];
  const seen = [];
  let begun = 0;
  const lane = new Lane({
    concurrency: 1000,
    setPaused() {},
    handle: async () => begun++,
    allowance(inHand) {
      seen.push({ inHand, begun });
      return allowances.shift();
    },
  });
  const record = { value: Buffer.from('{}') };
  await Promise.all(times(100, () => new Promise((onDone) => lane.push({ record, onDone }))));
  expect(seen).toEqual([0, 3, 3, 8].map((before) => ({ inHand: 100 - before, begun: before })));
});
