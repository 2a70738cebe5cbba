import * as fc from 'fast-check';
import { Watermark } from './watermark.ts';

it('commits up to the first record that is unfinished, in whatever order they finish and whatever gaps they have', async () => {
  const finishingOrder = fc.uniqueArray(fc.nat(500), { minLength: 1 });
  await fc.assert(
    fc.property(finishingOrder, (offsets) => {
      const watermark = new Watermark();
      for (const offset of offsets.toSorted((a, b) => a - b)) watermark.begin(offset);
      offsets.forEach((offset, index) => {
        watermark.finish(offset);
        expect(watermark.committable).toBe(Math.min(...offsets.slice(index + 1), Math.max(...offsets) + 1));
      });
    }),
  );
});
