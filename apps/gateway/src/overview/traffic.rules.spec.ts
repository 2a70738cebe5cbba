import * as fc from 'fast-check';
import { SAMPLE_SIZE, spanOf, trafficOf } from './traffic.rules.ts';

it('ends each window with the bucket that holds the present', async () => {
  await fc.assert(
    fc.property(fc.constantFrom('1h', '24h', '7d'), fc.integer({ min: 1e12, max: 4e12 }), (window, now) => {
      const { from, bucketMs, buckets } = spanOf(window, now);
      return Math.floor((now - from) / bucketMs) === buckets - 1 && from % bucketMs === 0;
    }),
  );
});

it('scales a sample of failures up to their count, and says so', () => {
  const sample = (value) => Array.from({ length: SAMPLE_SIZE }, (_, n) => ({ bucket: 1, value: value(n) }));
  const [empty, full] = trafficOf(
    { from: 0, bucketMs: 1000, buckets: 2 },
    {
      counts: ['succeeded', 'failed', 'rejected'].map((status) => ({ bucket: 1, status, calls: 2000 })),
      latencies: sample((n) => SAMPLE_SIZE - n),
      dimensions: sample((n) => (n % 4 ? 'tool' : 'data')),
    },
  );
  expect([empty.sampled, full.sampled]).toEqual([false, true]);
  expect(empty.bucket).toEqual({ time: '1970-01-01T00:00:00.000Z', statuses: {}, failures: {} });
  expect(full.bucket).toMatchObject({ failures: { tool: 3000, data: 1000 }, p50_ms: 100, p95_ms: 190 });
});
