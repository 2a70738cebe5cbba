import { type Allowed, keyAt, quotaLevelsOf, type Revision, WHO } from '@reach/catalog';
import { type Budget, DAY_MS, HOUR_MS, type Subjects } from '@reach/contracts';
import { callerOrSession, limitsOf } from './quota.rules.ts';

/** A sum that is kept in PostgreSQL, because losing it would overspend or skip an approval. */
export interface Tally {
  rule: string;
  key: string;
  max?: number;
  /** How long it lasts from its first use. */
  windowMs: number;
  /** For one that follows the calendar. */
  resetsAt?: number;
  reached: string;
}

export interface Spending extends Tally {
  /** A decimal. */
  amount: string;
}

const WRITES = { perSession: 3, perHour: 30 };
/** Keeps a period's sum for replicas whose clocks are still in that period. */
const CLOCK_GRACE_MS = HOUR_MS;
/** 1970-01-05. */
const FIRST_MONDAY_MS = 4 * DAY_MS;

export function periodEnd(period: Budget['period'], now: number): number {
  if (period === 'month') return Date.UTC(new Date(now).getUTCFullYear(), new Date(now).getUTCMonth() + 1);
  const lengthMs = { hour: HOUR_MS, day: DAY_MS, week: 7 * DAY_MS }[period];
  return now - ((now - FIRST_MONDAY_MS) % lengthMs) + lengthMs;
}

function onCalendar(key: string, period: Budget['period'], now: number) {
  const resetsAt = periodEnd(period, now);
  return { key: `${key}:${period}:${resetsAt}`, resetsAt, windowMs: resetsAt - now + CLOCK_GRACE_MS };
}

export function budgetTally({ settings }: Revision, name: string, subjects: Subjects, now: number): Tally {
  // `reach check` refuses a tool that spends from no budget. Should one get through, it spends nothing.
  const { max, period, per } = settings.budgets[name] ?? { max: 0, period: 'day', per: 'tenant' };
  return {
    rule: `budgets.${name}`,
    max,
    ...onCalendar(`budget:${name}:${keyAt(per, subjects)}`, period, now),
    reached: `${WHO[per]} may spend ${max} of "${name}" per ${period} (UTC), and this call would go over that`,
  };
}

export const budgetSpendings = (revision: Revision, spends: Allowed['spends'], subjects: Subjects, now: number) =>
  spends.map(([name, amount]): Spending => ({ ...budgetTally(revision, name, subjects, now), amount }));

export function writesTally(revision: Revision, subjects: Subjects & { agent: string }): Tally & { max: number } {
  const inSession = subjects.session !== undefined;
  const max =
    limitsOf(revision, subjects.agent).writes_before_approval ?? (inSession ? WRITES.perSession : WRITES.perHour);
  return {
    rule: 'limits.writes_before_approval',
    key: `writes:${keyAt('session', subjects)}`,
    max,
    windowMs: inSession ? DAY_MS : HOUR_MS,
    reached: `${callerOrSession(subjects)} has made its ${max} medium-risk writes`,
  };
}

/** The tenant's tokens are counted even without a limit, so that they can be read. */
export const tokenTallies = (revision: Revision, subjects: Subjects, now: number): Tally[] =>
  quotaLevelsOf(revision, subjects)
    .filter(({ path, quotas }) => quotas.model_tokens_per_day !== undefined || path === 'quotas')
    .map(({ path, key, who, quotas: { model_tokens_per_day: max } }) => ({
      rule: `${path}.model_tokens_per_day`,
      max,
      ...onCalendar(`tokens:${key}`, 'day', now),
      reached: `${who} has used its ${max} model tokens for today (UTC)`,
    }));
