import { setImmediate as nextTurn } from 'node:timers/promises';
import { times } from '../../../../test/support/waiting.ts';
import { Lane, laneLimits } from './lane.ts';

async function laneAfterRebalance() {
  const [handled, done] = [[], []];
  const { promise: handling, resolve: finish } = Promise.withResolvers();
  const handle = ({ value }) => handled.push(`${value}`) && handling;
  const lane = new Lane(laneLimits(10), { handle, setPaused() {}, allowance() {} });
  const fetch = async (name, text) => {
    lane.push({
      record: { partition: 0, offset: '7', value: Buffer.from(text), size: 1 },
      onDone: () => done.push(name),
    });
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
  const lane = new Lane(laneLimits(1000), {
    setPaused() {},
    handle: async () => begun++,
    allowance(inHand) {
      seen.push({ inHand, begun });
      return allowances.shift();
    },
  });
  const record = { size: 2 };
  await Promise.all(times(100, () => new Promise((onDone) => lane.push({ record, onDone }))));
  expect(seen).toEqual([0, 3, 3, 8].map((before) => ({ inHand: 100 - before, begun: before })));
});

/** Lanes whose records run until `finishAll`, and that are fed for as long as they are not paused. */
function backloggedLanes(concurrency, recordBytes) {
  const limits = laneLimits(concurrency);
  const record = { size: recordBytes };
  const lanes = [];
  const feed = async () => {
    for (let turn = 0; turn < 100; turn++) {
      for (const one of lanes.filter(({ isPaused }) => !isPaused)) {
        one.inHand += 50;
        times(50, () => one.lane.push({ record, onDone: () => one.inHand-- }));
      }
      await nextTurn();
    }
  };
  const open = () => {
    const one = { running: [], inHand: 0, isPaused: false, lane: undefined };
    one.lane = new Lane(limits, {
      allowance() {},
      setPaused: (isPaused) => (one.isPaused = isPaused),
      handle: () => new Promise((finish) => one.running.push(finish)),
    });
    lanes.push(one);
    return one;
  };
  const finishAll = () => lanes.forEach(({ running }) => running.splice(0).forEach((finish) => finish()));
  return { open, feed, finishAll };
}

it('leaves all places to a lane that is alone, and an equal part to one that comes later', async () => {
  const { open, feed, finishAll } = backloggedLanes(100, 10);
  const first = open();
  await feed();
  const second = open();
  await feed();
  expect([first.running.length, second.running.length]).toEqual([100, 50]);
  finishAll();
  await feed();
  expect(second.running.length).toBeGreaterThanOrEqual(50);
  expect(first.running.length + second.running.length).toBeLessThanOrEqual(150);
});

it('holds no more bytes for forty backlogs than twice those for one', async () => {
  const inHand = async (count) => {
    const { open, feed } = backloggedLanes(100, 20_000);
    const lanes = times(count, open);
    await feed();
    expect(lanes.every(({ isPaused, running }) => isPaused && running.length)).toBe(true);
    return lanes.reduce((sum, one) => sum + one.inHand, 0);
  };
  expect(await inHand(40)).toBeLessThan(2 * (await inHand(1)));
});

it('keeps an eighth of the places for each of twenty backlogs that come in turn, and under five times the bytes', async () => {
  const { open, feed } = backloggedLanes(800, 20_000);
  const lanes = [];
  while (lanes.length < 20) {
    lanes.push(open());
    await feed();
  }
  expect(lanes.at(-1).running).toHaveLength(100);
  expect(lanes.reduce((sum, one) => sum + one.inHand, 0)).toBeLessThan(5 * lanes[0].inHand);
});
