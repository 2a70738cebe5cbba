import { keyAt, quotaLevelsOf, type Revision } from '@reach/catalog';
import { DAY_MS, MINUTE_MS, reachError, type ReachError, type Subjects } from '@reach/contracts';
import { bucket, type Limit } from '@reach/counters';

/** A limit that is counted in Redis, and so may be lost. */
export interface Quota {
  rule: string;
  limit: Limit;
  /** What is true once there is no room. */
  reached: string;
  /** For one that follows the calendar. */
  resetsAt?: number;
}

const CALLS_PER_MINUTE = 120;
/** A call that waits holds one of its tenant's places in flight, so one caller's backlog must not wait long. */
const CALLERS_PATIENCE_MS = 1000;

export const limitsOf = ({ settings, agents }: Revision, agent: string) => ({
  ...settings.limits,
  ...agents.get(agent)?.limits,
});

export const callerOrSession = ({ session }: Subjects): string =>
  session === undefined ? 'This caller' : 'This session';

export const quotaExceeded = (reached: string, retryAfterMs: number): ReachError =>
  reachError('quota_exceeded', `${reached}.`, { retry_after_ms: Math.ceil(retryAfterMs) });

/** The quotas that a call counts against. One that is over a rate waits its turn for up to `patienceMs`. */
export function quotasFor(revision: Revision, subjects: Subjects, patienceMs: number, now: number): Quota[] {
  const levels = quotaLevelsOf(revision, subjects);
  const quotas: Quota[] = [];
  const midnight = now - (now % DAY_MS) + DAY_MS;
  // The longest wait comes first, so that a refusal names the one to sit out.
  for (const { path, key, who, quotas: set } of levels) {
    if (!set.calls_per_day) continue;
    quotas.push({
      rule: `${path}.calls_per_day`,
      limit: { key: `day:${key}:${midnight}`, max: set.calls_per_day, windowMs: midnight - now },
      resetsAt: midnight,
      reached: `${who} has made its ${set.calls_per_day} calls for today (UTC)`,
    });
  }
  if (subjects.agent !== undefined) {
    const max = limitsOf(revision, subjects.agent).calls_per_minute ?? CALLS_PER_MINUTE;
    quotas.push({
      rule: 'limits.calls_per_minute',
      limit: { key: `minute:${keyAt('session', subjects)}`, max, windowMs: MINUTE_MS },
      reached: `${callerOrSession(subjects)} has made its ${max} calls for this minute`,
    });
  }
  for (const { path, key, who, quotas: set } of levels) {
    if (!set.rate) continue;
    quotas.push({
      rule: `${path}.rate`,
      limit: bucket(
        `rate:${key}`,
        set.rate,
        path === 'quotas' ? patienceMs : Math.min(patienceMs, CALLERS_PATIENCE_MS),
      ),
      reached: `${who} is over its ${set.rate.qps} calls a second`,
    });
  }
  return quotas;
}
