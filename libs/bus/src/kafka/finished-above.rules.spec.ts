import * as fc from 'fast-check';
import { describeFinished, finishedAbove } from './finished-above.rules.ts';

/** What the next reader takes as finished, for records from `first` on and a few that came after the commit. */
function asRead(first: number, areFinished: boolean[]) {
  const unfinished = areFinished.flatMap((isFinished, index) => (isFinished ? [] : first + index));
  const metadata = describeFinished(unfinished, first + areFinished.length) ?? null;
  const isFinished = finishedAbove(first, metadata);
  return { metadata, read: [...areFinished, 0, 0].map((_, index) => isFinished(first + index)) };
}

it('tells the next reader exactly which records are finished', async () => {
  await fc.assert(
    fc.property(fc.nat(), fc.array(fc.boolean(), { maxLength: 200, size: 'max' }), (first, rest) => {
      expect(asRead(first, [false, ...rest]).read).toEqual([false, ...rest, false, false]);
    }),
  );
});

it('leaves out what does not fit, and calls nothing finished that is not', () => {
  const areFinished = Array.from({ length: 20_000 }, (_, index) => index % 2 === 1);
  const { metadata, read } = asRead(5, areFinished);
  expect(metadata.length).toBeLessThan(4096);
  expect(read.filter(Boolean).length).toBeGreaterThan(900);
  expect(read.filter((isFinished, index) => isFinished && !areFinished[index])).toEqual([]);
});

it("skips nothing on the word of another program's metadata", async () => {
  await fc.assert(fc.property(fc.string(), fc.nat(100), (metadata, offset) => !finishedAbove(0, metadata)(offset)));
});
