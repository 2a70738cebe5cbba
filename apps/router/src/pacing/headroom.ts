import { Injectable } from '@nestjs/common';
import type { AcceptedRequest } from '@reach/contracts';
import { allowanceOf, BACKLOG, isIdle, isUrgent, type Load, nextRate } from './headroom.rules.ts';

const LOOK_EVERY_MS = 100;

/**
 * A backlog would keep the process busy, and every other tenant's call would queue behind it at each step.
 * It is held back before it is parsed: thousands of begun requests would fill the heap, and its collection stalls all.
 */
@Injectable()
export class Headroom {
  private readonly loads = new Map<string, Load & { lastTurnAt: number }>();
  private rate?: number;
  private lookedAt = 0;
  private loop = performance.eventLoopUtilization();

  /** For each request, by whichever way it came. */
  note({ caller, origin }: AcceptedRequest, deadline: number): void {
    const now = performance.now();
    const load = this.seen(caller.tenant, now);
    if (isUrgent(origin, deadline, Date.now())) load.lastUrgentAt = now;
  }

  /** How many requests from the tenant's topic may begin now. Nothing, unless it must make room for others. */
  allowance(tenant: string, inHand: number): number | undefined {
    const now = performance.now();
    const load = this.seen(tenant, now);
    const isFirstBacklog = inHand >= BACKLOG && load.lastBacklogAt === -Infinity;
    if (inHand >= BACKLOG) load.lastBacklogAt = now;
    if (isFirstBacklog || now - this.lookedAt > LOOK_EVERY_MS) this.look(now);
    const allowed = allowanceOf(load, this.rate, now - load.lastTurnAt, now);
    if (allowed !== 0) load.lastTurnAt = now;
    return allowed;
  }

  private seen(tenant: string, now: number) {
    const load = this.loads.getOrInsertComputed(tenant, () => ({
      lastCallAt: now,
      lastBacklogAt: -Infinity,
      lastUrgentAt: -Infinity,
      lastTurnAt: now,
    }));
    load.lastCallAt = now;
    return load;
  }

  private look(now: number): void {
    const { utilization } = performance.eventLoopUtilization(this.loop);
    [this.lookedAt, this.loop] = [now, performance.eventLoopUtilization()];
    for (const [tenant, load] of this.loads) if (isIdle(load, now)) this.loads.delete(tenant);
    this.rate = nextRate(this.rate, [...this.loads.values()], utilization, now);
  }
}
