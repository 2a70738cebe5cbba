import { times } from '../../../../test/support/waiting.ts';
import { Lane } from './lane.ts';

it('begins no more than it is allowed in a turn, and drains the whole of a backlog', async () => {
  const allowances = [3, 0, 5];
  const seen = [];
  let begun = 0;
  const lane = new Lane({
    concurrency: 1000,
    setPaused() {},
    handle: async () => void begun++,
    allowance(inHand) {
      seen.push({ inHand, begun });
      return allowances.shift();
    },
  });
  const record = { value: Buffer.from('{}') };
  await Promise.all(times(100, () => new Promise((onDone) => lane.push({ record, onDone }))));
  expect(seen).toEqual([0, 3, 3, 8].map((before) => ({ inHand: 100 - before, begun: before })));
});
