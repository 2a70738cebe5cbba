import type { Origin } from '@reach/contracts';

/** When a tenant was last seen in this process: at all, with a backlog, and with a request that was short of time. */
export interface Load {
  lastCallAt: number;
  lastBacklogAt: number;
  lastUrgentAt: number;
}

/** This many requests of one topic in hand. */
export const BACKLOG = 1000;

/** So that 100,000 requests are through within the default deadline. */
const LOWEST_RATE = 500;
const RATE = { step: 50, highest: 20_000 };
const RECENT_MS = 3000;
/** What a late turn may make up for. */
const LONGEST_TURN_MS = 50;
/** Above this share of busy time, calls begin to queue for the event loop. */
const BUSY = 0.25;

const hasBacklog = (load: Load, now: number): boolean => now - load.lastBacklogAt < RECENT_MS;

export const isIdle = (load: Load, now: number): boolean => now - load.lastCallAt >= RECENT_MS;

/** Making room must not cost a request its deadline. One that has used two thirds of its time ends the slowing. */
export const isUrgent = ({ via, receivedAt }: Origin, deadline: number, now: number): boolean =>
  via === 'kafka' && now - receivedAt >= 2 * (deadline - now);

/** How many requests of a backlog may begin each second. Nothing, while there is no lighter tenant to make room for. */
export function nextRate(
  rate: number | undefined,
  loads: Load[],
  utilization: number,
  now: number,
): number | undefined {
  const backlogs = loads.filter((load) => hasBacklog(load, now)).length;
  if (!backlogs || backlogs === loads.length) return undefined;
  if (rate === undefined) return LOWEST_RATE;
  const next = utilization > BUSY ? rate * 0.7 : rate + RATE.step;
  return Math.min(Math.max(next, LOWEST_RATE), RATE.highest);
}

/** How many may begin in a turn that comes this long after the last. Nothing, for a tenant that is not slowed. */
export function allowanceOf(load: Load, rate: number | undefined, sinceMs: number, now: number): number | undefined {
  if (rate === undefined || !hasBacklog(load, now) || now - load.lastUrgentAt < RECENT_MS) return undefined;
  return Math.round((rate * Math.min(sinceMs, LONGEST_TURN_MS)) / 1000);
}
