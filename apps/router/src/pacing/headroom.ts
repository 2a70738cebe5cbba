import { Injectable } from '@nestjs/common';
import type { RoutedCall } from '@reach/contracts';
import { getOrCreate, Lifecycle } from '@reach/runtime';
import { BACKLOG, canWait, hasBacklog, isIdle, type Load, nextShare, TURN_MS } from './headroom.rules.ts';

const LOOK_EVERY_MS = 100;

/** A backlog would keep the process busy, and every other tenant's call would queue behind it at each step. */
@Injectable()
export class Headroom {
  private readonly loads = new Map<string, Load & { nextTurnAt: number }>();
  private share?: number;
  private lookedAt = 0;
  private loop = performance.eventLoopUtilization();

  constructor(private readonly lifecycle: Lifecycle) {}

  /** Counts a call as waiting until the returned function is called. */
  arrive(tenant: string): () => void {
    const now = performance.now();
    const load = getOrCreate(this.loads, tenant, () => ({
      waiting: 0,
      lastCallAt: now,
      lastBacklogAt: -Infinity,
      nextTurnAt: now,
    }));
    load.lastCallAt = now;
    load.waiting++;
    return () => load.waiting--;
  }

  /** Nothing, unless the tenant must make room for others. Turns go by the clock, so late timers lose none. */
  turn(call: RoutedCall): Promise<void> | undefined {
    const now = performance.now();
    if (now - this.lookedAt > LOOK_EVERY_MS) this.look(now);
    const load = this.loads.get(call.caller.tenant);
    if (!load || !canWait(call, Date.now()) || this.share === undefined || !hasBacklog(load, now)) return undefined;
    load.nextTurnAt = Math.max(load.nextTurnAt, now) + TURN_MS / this.share;
    // The calls of one turn start together, and so share their batches.
    return this.lifecycle.sleep(Math.ceil(load.nextTurnAt / TURN_MS) * TURN_MS - now);
  }

  private look(now: number): void {
    const { utilization } = performance.eventLoopUtilization(this.loop);
    [this.lookedAt, this.loop] = [now, performance.eventLoopUtilization()];
    for (const [tenant, load] of this.loads) {
      if (load.waiting >= BACKLOG) load.lastBacklogAt = now;
      if (isIdle(load, now)) this.loads.delete(tenant);
    }
    this.share = nextShare(this.share, [...this.loads.values()], utilization, now);
  }
}
