import * as fc from 'fast-check';
import { isoTime } from './time.ts';

it('writes a time as Date does, whatever was written before', async () => {
  const around = fc.tuple(
    fc.integer({ min: -8e15, max: 8e15 }),
    fc.array(fc.double({ min: -2e3, max: 2e3, noNaN: true })),
  );
  await fc.assert(
    fc.property(around, ([time, steps]) => {
      const times = steps.map((step) => time + step);
      expect(times.map(isoTime)).toEqual(times.map((one) => new Date(one).toISOString()));
    }),
  );
});
