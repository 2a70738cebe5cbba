import { MAX_SERIES, Metric } from './metric.ts';

it('counts what is past its bound under one name, and goes on with the series that it has', () => {
  const metric = new Metric('counter', 'calls', '', ['tool', 'status']);
  const counts = new Map();
  metric.recordInto(({ tool, status }) => counts.set(`${tool} ${status}`, (counts.get(`${tool} ${status}`) ?? 0) + 1));
  for (let n = 0; n < 2 * MAX_SERIES; n++) metric.record({ tool: `t${n}`, status: 'failed' });
  metric.record({ tool: 't0', status: 'failed' });
  expect(counts.size).toBe(MAX_SERIES + 1);
  expect([counts.get('t0 failed'), counts.get('(other) failed')]).toEqual([2, MAX_SERIES]);
});
