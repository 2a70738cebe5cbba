import { fetchSpacingMs } from './fetch-spacing.rules.ts';

it.each([
  ['one busy tenant among a thousand', 6, 6000, 0],
  ['a hundred busy tenants', 80, 600, 36],
  ['a thousand busy tenants', 800, 6000, 100],
])('spaces out the fetches for %s', (_, busy, assigned, ms) => {
  expect(fetchSpacingMs(busy, assigned)).toBeCloseTo(ms);
});
