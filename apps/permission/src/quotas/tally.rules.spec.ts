import * as fc from 'fast-check';
import { periodEnd } from './tally.rules.ts';

function startOf(period, now) {
  const time = Temporal.Instant.fromEpochMilliseconds(now).toZonedDateTimeISO('UTC');
  const day = time.startOfDay();
  const hour = day.with({ hour: time.hour });
  return { hour, day, week: day.subtract({ days: day.dayOfWeek - 1 }), month: day.with({ day: 1 }) }[period];
}

it('ends each period where the UTC calendar does', async () => {
  await fc.assert(
    fc.property(
      fc.constantFrom('hour', 'day', 'week', 'month'),
      fc.integer({ min: 1e12, max: 4e12 }),
      (period, now) => {
        const end = startOf(period, now).add({ [`${period}s`]: 1 }).epochMilliseconds;
        expect([periodEnd(period, now), periodEnd(period, end - 1)]).toEqual([end, end]);
        expect(periodEnd(period, end)).toBeGreaterThan(end);
      },
    ),
  );
});
