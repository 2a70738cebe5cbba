import { Counters, type Limit, type Once, type Reading, type Taking, type Window } from './counters.ts';

/** A bucket is full again at `until` (GCRA); a window closes then. */
interface Tally {
  count: number;
  until: number;
}

const FIRST_SWEEP_SIZE = 10_000;

export class MemoryCounters extends Counters {
  private readonly tallies = new Map<string, Tally>();
  private sweepAtSize = FIRST_SWEEP_SIZE;

  async take(limits: Limit[], once?: Once): Promise<Taking> {
    const now = Date.now();
    const updates: [string, Tally][] = [];
    let waitMs = 0;
    const repeated = once && this.live(once.key, now) && true;
    if (once && !repeated) updates.push([once.key, { count: 0, until: now + once.forMs }]);
    for (const [index, limit] of limits.entries()) {
      const tally = this.live(limit.key, now);
      if ('max' in limit) {
        if (repeated) continue;
        const { count, until } = tally ?? { count: 0, until: now + limit.windowMs };
        if (count >= limit.max) return { exceeded: index, waitMs: Math.ceil(until - now) };
        updates.push([limit.key, { count: count + 1, until }]);
      } else {
        const from = tally?.until ?? now;
        const turnInMs = from - now - (limit.burst - 1) * limit.intervalMs;
        if (turnInMs >= limit.maxWaitMs + 1) return { exceeded: index, waitMs: Math.ceil(turnInMs) };
        waitMs = Math.max(waitMs, Math.floor(turnInMs));
        updates.push([limit.key, { count: 0, until: from + limit.intervalMs }]);
      }
    }
    for (const [key, tally] of updates) this.tallies.set(key, tally);
    if (this.tallies.size > this.sweepAtSize) this.sweep(now);
    return { waitMs, repeated };
  }

  async read(windows: Window[]): Promise<Reading[]> {
    const now = Date.now();
    return windows.map(({ key }) => {
      const { count, until } = this.live(key, now) ?? { count: 0, until: now };
      return { count, leftMs: until - now };
    });
  }

  private live(key: string, now: number): Tally | undefined {
    const tally = this.tallies.get(key);
    return tally && tally.until > now ? tally : undefined;
  }

  private sweep(now: number): void {
    for (const [key, { until }] of this.tallies) if (until <= now) this.tallies.delete(key);
    this.sweepAtSize = Math.max(FIRST_SWEEP_SIZE, 2 * this.tallies.size);
  }
}
