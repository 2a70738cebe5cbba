import { answersResends } from './open-flows.rules.ts';

it.each([
  ['succeeded', 29_999, true],
  ['partial', 0, true],
  ['unknown', 0, true],
  ['succeeded', 30_000, false],
  ['rejected', 0, false],
  ['failed', 0, false],
])('a flow that ended %s %i ms ago answers resends: %s', (status, agoMs, expected) => {
  expect(answersResends({ time: new Date(0).toISOString(), data: { status } }, agoMs)).toBe(expected);
});
