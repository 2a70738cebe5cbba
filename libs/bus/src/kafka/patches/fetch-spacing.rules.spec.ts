import { fetchSpacingMs } from './fetch-spacing.rules.ts';

it.each([
  ['one busy tenant among a thousand', { busy: 6, gatheredMs: 2, assigned: 6000 }, 0],
  ['a few hundred calls a second among a thousand', { busy: 30, gatheredMs: 100, assigned: 6000 }, 0],
  ['a hundred busy tenants', { busy: 80, gatheredMs: 36, assigned: 600 }, 36],
  ['a thousand busy tenants', { busy: 200, gatheredMs: 100, assigned: 6000 }, 100],
])('spaces out the fetches for %s', (_, fetched, ms) => {
  expect(fetchSpacingMs(fetched)).toBeCloseTo(ms);
});
