import { answersResends } from './open-flows.rules.ts';

const eventOf = (status) => JSON.stringify({ time: new Date(0).toISOString(), data: { status } });

it.each([
  ['mcp', 'succeeded', 29_999, true],
  ['mcp', 'partial', 0, true],
  ['mcp', 'succeeded', 30_000, false],
  ['mcp', 'rejected', 0, false],
  ['mcp', 'failed', 0, false],
  ['mcp', 'unknown', 299_999, true],
  ['http', 'succeeded', 0, false],
  ['http', 'unknown', 299_999, true],
  ['http', 'unknown', 300_000, false],
  ['http', 'unknown, succeeded', 0, true],
  ['http', 'unknown, failed', 0, false],
])('a flow over %s that ended %s %i ms ago answers resends: %s', (via, statuses, agoMs, expected) => {
  const [event, resolution = null] = statuses.split(', ').map(eventOf);
  expect(answersResends({ settled: true, event, resolution }, { via, windowMs: 300_000 }, agoMs)).toBe(expected);
});
