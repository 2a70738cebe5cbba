import * as fc from 'fast-check';
import { endOfQuiet } from './quiet-hours.rules.ts';

const NIGHT = { from: '22:00', to: '08:00' };

it.each([
  ['before midnight', NIGHT, 'Asia/Shanghai', '2027-01-04T14:00:00Z', '2027-01-05T00:00:00Z'],
  ['a moment too early', NIGHT, 'Asia/Shanghai', '2027-01-04T13:59:59Z', undefined],
  ['at the end itself', NIGHT, 'Asia/Shanghai', '2027-01-05T00:00:00Z', undefined],
  ['at a quarter-hour offset', NIGHT, 'Asia/Kathmandu', '2027-01-04T20:00:00Z', '2027-01-05T02:15:00Z'],
  ['on the short night', NIGHT, 'America/New_York', '2027-03-14T03:00:00Z', '2027-03-14T12:00:00Z'],
  ['on the long night', NIGHT, 'America/New_York', '2027-11-07T02:00:00Z', '2027-11-07T13:00:00Z'],
  [
    'when the end is skipped',
    { ...NIGHT, to: '02:30' },
    'Europe/Berlin',
    '2027-03-27T23:00:00Z',
    '2027-03-28T01:00:00Z',
  ],
  [
    'when the end comes twice',
    { ...NIGHT, to: '02:30' },
    'Europe/Berlin',
    '2027-10-30T23:00:00Z',
    '2027-10-31T00:30:00Z',
  ],
  ['by day', { from: '9:00', to: '17:00' }, 'UTC', '2027-01-04T10:00:00Z', '2027-01-04T17:00:00Z'],
  ['with none', false, 'UTC', '2027-01-04T23:00:00Z', undefined],
])('knows when quiet hours end %s', (_case, hours, zone, now, end) => {
  expect(endOfQuiet(hours, zone, Date.parse(now))).toBe(end && Date.parse(end));
});

it('agrees with a clock on the wall that is read every quarter of an hour, around changes of the clocks', async () => {
  const QUARTER_MS = 15 * 60_000;
  const changes = fc.constantFrom(
    ['America/New_York', '2027-03-14T07:00Z'],
    ['America/New_York', '2027-11-07T06:00Z'],
    ['America/Santiago', '2027-09-05T04:00Z'],
    ['America/Santiago', '2027-04-04T03:00Z'],
    ['Australia/Lord_Howe', '2027-04-03T15:00Z'],
    ['Pacific/Chatham', '2027-09-25T14:00Z'],
  );
  const clockTime = fc.nat(95).map((quarter) => new Date(quarter * QUARTER_MS).toISOString().slice(11, 16));
  await fc.assert(
    fc.property(
      changes,
      fc.integer({ min: -96, max: 8 }),
      clockTime,
      clockTime,
      ([timeZone, change], quarters, from, to) => {
        const wall = new Intl.DateTimeFormat('en-GB', { timeZone, timeStyle: 'short' });
        const isQuiet = (time) => (from <= to ? from <= time && time < to : from <= time || time < to);
        const now = Date.parse(change) + quarters * QUARTER_MS;
        let end = now;
        while (isQuiet(wall.format(end))) end += QUARTER_MS;
        expect(endOfQuiet({ from, to }, timeZone, now + 1234)).toBe(end === now ? undefined : end);
      },
    ),
    { numRuns: 1000 },
  );
});
