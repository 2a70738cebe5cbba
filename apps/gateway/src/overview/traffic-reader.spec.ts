import { MINUTE_MS } from '@reach/contracts';
import * as fc from 'fast-check';
import { TrafficReader } from './traffic-reader.ts';

const START = 1_800_000_000_000;

function storeOf(calls: { tenant: string; at: number }[], spans = []) {
  return {
    async read(tenant, span) {
      spans.push(span);
      const counted = calls.filter((call) => call.tenant === tenant && call.at >= span.from);
      const byBucket = Map.groupBy(counted, ({ at }) => Math.floor((at - span.from) / span.bucketMs));
      const counts = [...byBucket].map(([bucket, { length }]) => ({ bucket, status: 'succeeded', calls: length }));
      return { counts, latencies: [], dimensions: [] };
    },
  };
}

it('answers as a reader that remembers nothing would, also when calls are stored late', async () => {
  const step = fc.record({
    tenant: fc.constantFrom('acme', 'globex'),
    window: fc.constantFrom('1h', '24h', '7d'),
    pause: fc.oneof(fc.nat(3 * MINUTE_MS), fc.nat(500 * MINUTE_MS)),
    late: fc.nat(2 * MINUTE_MS),
  });
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 10 }), async (steps) => {
      const calls = [];
      const reader = new TrafficReader(storeOf(calls));
      let now = START;
      for (const { tenant, window, pause, late } of steps) {
        now += pause;
        calls.push({ tenant, at: now - late });
        const fresh = await new TrafficReader(storeOf(calls)).read(tenant, window, now);
        expect(await reader.read(tenant, window, now)).toEqual(fresh);
      }
    }),
    { numRuns: 30 },
  );
});

it('counts only the open bucket the second time', async () => {
  const spans = [];
  const reader = new TrafficReader(storeOf([], spans));
  for (const minutes of [10, 11]) await reader.read('acme', '7d', START + minutes * MINUTE_MS);
  expect(spans.map(({ buckets }) => buckets)).toEqual([28, 1]);
});
