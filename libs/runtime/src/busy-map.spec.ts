import * as fc from 'fast-check';
import { BusyMap } from './busy-map.ts';

it('holds what a Map would, in its order, through its renewals', async () => {
  const steps = fc.array(fc.tuple(fc.boolean(), fc.nat(20)), { minLength: 3000, maxLength: 4000 });
  await fc.assert(
    fc.property(steps, (changes) => {
      const [busy, plain] = [new BusyMap(), new Map()];
      changes.forEach(([adds, key], index) =>
        [busy, plain].map((map) => (adds ? map.set(key, index) : map.delete(key))),
      );
      expect([busy.entries(), busy.size, busy.first()]).toEqual([[...plain], plain.size, [...plain.keys()][0]]);
    }),
    { numRuns: 10 },
  );
});
