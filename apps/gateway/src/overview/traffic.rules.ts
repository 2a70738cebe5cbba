import { type Dimension, HOUR_MS, isoTime, MINUTE_MS, type Traffic, type TrafficWindow } from '@reach/contracts';

export const SAMPLE_SIZE = 200;

export interface Span {
  from: number;
  bucketMs: number;
  buckets: number;
}

export interface Count {
  bucket: number;
  status: string;
  calls: number;
}

export interface Sample<Value> {
  bucket: number;
  value: Value;
}

export interface Counted {
  bucket: Traffic['buckets'][number];
  sampled: boolean;
}

const WINDOWS = {
  '1h': { bucketMs: 2 * MINUTE_MS, buckets: 30 },
  '24h': { bucketMs: HOUR_MS, buckets: 24 },
  '7d': { bucketMs: 6 * HOUR_MS, buckets: 28 },
};

/** Its last bucket is the one that is still filling. */
export function spanOf(window: TrafficWindow, now: number): Span {
  const { bucketMs, buckets } = WINDOWS[window];
  return { bucketMs, buckets, from: (Math.floor(now / bucketMs) - buckets + 1) * bucketMs };
}

function percentile(sorted: number[], share: number): number | undefined {
  const value = sorted[Math.ceil(sorted.length * share) - 1];
  return value === undefined ? undefined : Math.round(value);
}

export function trafficOf(
  { from, bucketMs, buckets: length }: Span,
  read: { counts: Count[]; latencies: Sample<number>[]; dimensions: Sample<Dimension>[] },
): Counted[] {
  return Array.from({ length }, (_, index) => {
    const here = <Row extends { bucket: number }>(rows: Row[]) => rows.filter(({ bucket }) => bucket === index);
    const statuses = Object.fromEntries(here(read.counts).map(({ status, calls }) => [status, calls]));
    const { succeeded = 0, ...others } = statuses;
    const failed = Object.values(others).reduce((sum, calls) => sum + calls, 0);

    const scale = Math.max(1, failed / SAMPLE_SIZE);
    const byDimension = Map.groupBy(here(read.dimensions), ({ value }) => value);
    const latencies = here(read.latencies)
      .map(({ value }) => value)
      .sort((a, b) => a - b);
    const bucket = {
      time: isoTime(from + index * bucketMs),
      statuses,
      failures: Object.fromEntries(
        byDimension.entries().map(([name, { length }]) => [name, Math.round(length * scale)]),
      ),
      p50_ms: percentile(latencies, 0.5),
      p95_ms: percentile(latencies, 0.95),
    };
    return { bucket, sampled: Math.max(succeeded, failed) > SAMPLE_SIZE };
  });
}
