import type { RoutedCall } from '@reach/contracts';

/** What one tenant is doing in this process. */
export interface Load {
  /** Calls in the pacer's hands. */
  waiting: number;
  lastCallAt: number;
  lastBacklogAt: number;
}

export const BACKLOG = 2000;
export const TURN_MS = 10;

/** 500 calls a second, so that 100,000 requests are through within the default deadline. */
const FEWEST_PER_TURN = 5;
const MOST_PER_TURN = 512;
const RECENT_MS = 3000;
/** Above this share of busy time, calls begin to queue for the event loop. */
const BUSY = 0.5;

export const hasBacklog = (load: Load, now: number): boolean => now - load.lastBacklogAt < RECENT_MS;

/** Making room must not cost a call its deadline, so one that has used two thirds of its time goes at full speed. */
export const canWait = ({ origin, deadline }: RoutedCall, now: number): boolean =>
  origin.via === 'kafka' && now - origin.receivedAt < 2 * (deadline - now);

export const isIdle = (load: Load, now: number): boolean => !load.waiting && now - load.lastCallAt >= RECENT_MS;

/** How many calls of a backlog may start in a turn. Nothing, while there is no lighter tenant to make room for. */
export function nextShare(
  share: number | undefined,
  loads: Load[],
  utilization: number,
  now: number,
): number | undefined {
  const backlogs = loads.filter((load) => hasBacklog(load, now)).length;
  if (!backlogs || backlogs === loads.length) return undefined;
  if (share === undefined) return FEWEST_PER_TURN;
  const next = utilization > BUSY ? Math.floor(share * 0.7) : share + 1;
  return Math.min(Math.max(next, FEWEST_PER_TURN), MOST_PER_TURN);
}
