import * as fc from 'fast-check';
import { DateTime } from 'luxon';
import { periodEnd } from './tally.rules.ts';

it('ends each period where the UTC calendar does', async () => {
  await fc.assert(
    fc.property(
      fc.constantFrom('hour', 'day', 'week', 'month'),
      fc.integer({ min: 1e12, max: 4e12 }),
      (period, now) => {
        const end = DateTime.fromMillis(now, { zone: 'utc' }).endOf(period).toMillis() + 1;
        expect([periodEnd(period, now), periodEnd(period, end - 1)]).toEqual([end, end]);
        expect(periodEnd(period, end)).toBeGreaterThan(end);
      },
    ),
  );
});
