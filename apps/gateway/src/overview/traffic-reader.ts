import { Injectable } from '@nestjs/common';
import { HOUR_MS, MINUTE_MS, type Traffic, type TrafficWindow } from '@reach/contracts';
import { LRUCache } from 'lru-cache';
import { type Counted, spanOf, trafficOf } from './traffic.rules.ts';
import { TrafficStore } from './traffic.store.ts';

/** A call is stored some time after it is stamped, and by another machine's clock. */
const FINAL_AFTER_MS = 2 * MINUTE_MS;

/** Counting takes time in proportion to the calls, so a bucket that has ended is counted once and remembered. */
@Injectable()
export class TrafficReader {
  private readonly ended = new LRUCache<string, Counted>({ max: 20_000, ttl: 24 * HOUR_MS });

  constructor(private readonly store: TrafficStore) {}

  async read(tenant: string, window: TrafficWindow, now: number): Promise<Traffic> {
    const { from, bucketMs, buckets } = spanOf(window, now);
    const startOf = (index: number) => from + index * bucketMs;
    const keyOf = (index: number) => `${tenant}/${window}/${startOf(index)}`;
    const all: Counted[] = [];
    for (let known; all.length < buckets - 1 && (known = this.ended.get(keyOf(all.length)));) all.push(known);

    const rest = { from: startOf(all.length), bucketMs, buckets: buckets - all.length };
    for (const counted of trafficOf(rest, await this.store.read(tenant, rest))) {
      if (startOf(all.length + 1) <= now - FINAL_AFTER_MS) this.ended.set(keyOf(all.length), counted);
      all.push(counted);
    }
    return {
      bucket_ms: bucketMs,
      sampled: all.some(({ sampled }) => sampled),
      buckets: all.map(({ bucket }) => bucket),
    };
  }
}
