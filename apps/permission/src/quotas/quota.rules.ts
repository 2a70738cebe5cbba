import type { Tool } from '@reach/catalog';
import { DAY_MS, digest, HOUR_MS, MINUTE_MS, type RoutedCall } from '@reach/contracts';
import { bucket, type Limit } from '@reach/counters';

export interface Quota {
  rule: string;
  limit: Limit;
  /** What is true once there is no room. */
  reached: string;
  /** Past it a call needs approval rather than patience. */
  leadsToApproval?: boolean;
}

const DEFAULTS = { callsPerMinute: 120, writesPerSession: 3, writesPerHour: 30 };

/** The quotas that a call counts against. */
export function quotasFor(tool: Tool, call: RoutedCall, now: number): Quota[] {
  const { tenant, settings, agents } = tool.revision;
  const { caller, session, origin, deadline } = call;
  const { rate, calls_per_day: callsPerDay } = settings.quotas;
  const limits = { ...settings.limits, ...agents.get(caller.agent)?.limits };
  const who = `${tenant}:${caller.agent}:${(caller.user ?? session) === undefined ? '' : digest(caller.user, session)}`;
  const whose = session === undefined ? 'This caller' : 'This session';

  const perMinute = limits.calls_per_minute ?? DEFAULTS.callsPerMinute;
  const quotas: Quota[] = [
    {
      rule: 'limits.calls_per_minute',
      limit: { key: `minute:${who}`, max: perMinute, windowMs: MINUTE_MS },
      reached: `${whose} has made its ${perMinute} calls for this minute`,
    },
  ];
  if (callsPerDay) {
    quotas.unshift({
      rule: 'quotas.calls_per_day',
      limit: { key: `day:${tenant}:${Math.floor(now / DAY_MS)}`, max: callsPerDay, windowMs: DAY_MS - (now % DAY_MS) },
      reached: `The tenant has made its ${callsPerDay} calls for today (UTC)`,
    });
  }
  if (rate) {
    // A request topic is a queue, so its calls wait their turn. An HTTP caller is told when to come back.
    const patienceMs = origin.via === 'kafka' ? Math.max(0, deadline - now) : 0;
    quotas.push({
      rule: 'quotas.rate',
      limit: bucket(`rate:${tenant}`, rate, patienceMs),
      reached: `The tenant is over its ${rate.qps} calls a second`,
    });
  }
  if (tool.isWrite && tool.risk === 'medium') {
    const max =
      limits.writes_before_approval ?? (session === undefined ? DEFAULTS.writesPerHour : DEFAULTS.writesPerSession);
    quotas.push({
      rule: 'limits.writes_before_approval',
      limit: { key: `writes:${who}`, max, windowMs: session === undefined ? HOUR_MS : DAY_MS },
      reached: `${whose} has made its ${max} medium-risk writes`,
      leadsToApproval: true,
    });
  }
  return quotas;
}
