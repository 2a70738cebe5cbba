import { ANSWER_EXPRESSIONS, type Tool } from '@reach/catalog';
import { type JsonObject, type Outcome, reachError, type ReachError } from '@reach/contracts';
import { oncePer } from '@reach/runtime';
import type { Answer } from '../adapters/adapter.ts';
import { unknown } from '../calls/outcome.ts';
import type { Attempt } from './attempt.ts';

/** What an attempt says about its backend. A refusal shows only that it is there. */
export type Sign = 'good' | 'fault' | 'timeout' | 'neutral';

export interface Verdict {
  outcome: Outcome;
  /** Absent if the backend had no chance to answer. */
  sign?: Sign;
  /** Whether time alone could change the answer. */
  curable: boolean;
  sent: boolean;
  retryAfterMs?: number;
  /** The backend's token or session had expired, and the next attempt gets a new one. */
  stale?: boolean;
}

const CURABLE_STATUSES = new Set([429, 502, 503, 504]);

const errorRulesOf = oncePer((tool: Tool) =>
  tool.manifest.errors.map((rule) => ({ ...rule, matches: ANSWER_EXPRESSIONS.compileCondition(rule.when) })),
);

function retryAfterMsOf({ headers }: Answer, now: number): number | undefined {
  const text = headers['retry-after']?.toString().trim() ?? '';
  const ms = /^\d+(\.\d+)?$/.test(text) ? Number(text) * 1000 : Date.parse(text) - now;
  return Number.isNaN(ms) ? undefined : Math.min(Math.max(0, Math.ceil(ms)), Number.MAX_SAFE_INTEGER);
}

function errorForStatus(status: number): ReachError {
  if (status === 404 || status === 410) return reachError('not_found', 'The backend has no such record.');
  if (status === 429) return reachError('unavailable', 'The backend asks for fewer calls (HTTP 429).');
  if (status === 408 || status === 504) return reachError('timeout', `The backend timed out (HTTP ${status}).`);
  if (CURABLE_STATUSES.has(status)) return reachError('unavailable', `The backend is unavailable (HTTP ${status}).`);
  if (status === 401 || status === 403) {
    return reachError('backend_error', `The backend refused access (HTTP ${status}).`, { dimension: 'permission' });
  }
  return reachError(
    'backend_error',
    `The backend ${status >= 400 && status < 500 ? 'refused the call' : 'failed'} (HTTP ${status}).`,
  );
}

function errorFor({ status, refusal }: Answer): ReachError {
  if (!refusal) return errorForStatus(status);
  return refusal === 'stale'
    ? reachError('backend_error', 'The backend no longer accepts its token or session; a new call gets a new one.', {
        dimension: 'permission',
        retryable: true,
      })
    : reachError('backend_error', 'The backend refused the call.');
}

const mayHaveActedOn = ({ status, refusal }: Answer): boolean =>
  // A redirect after a write often means that it was done.
  refusal ? refusal === 'doubtful' : status < 400 || status >= 500;

const failure = (tool: Tool, error: ReachError, mayHaveActed: boolean): Outcome =>
  tool.isWrite && mayHaveActed ? unknown(error) : { status: 'failed', error };

function classifyAnswer(tool: Tool, args: JsonObject, answer: Answer, now: number): Verdict {
  const { status, headers, body, unusable, refusal } = answer;
  const rule = errorRulesOf(tool).find(({ matches }) => matches({ args, headers, body, status: BigInt(status) }));
  if (!rule && status >= 200 && status < 300) {
    const outcome: Outcome = unusable ? { status: 'succeeded', unusable } : { status: 'succeeded', output: body };
    return { outcome, sign: 'good', curable: false, sent: true };
  }

  const curable = CURABLE_STATUSES.has(status);
  const retryAfterMs = curable ? retryAfterMsOf(answer, now) : undefined;
  const error: ReachError = rule
    ? {
        type: rule.type,
        dimension: 'data',
        retryable: curable,
        message: rule.message ?? `The backend answered: ${rule.type}.`,
      }
    : errorFor(answer);
  const mayHaveActed = rule ? rule.effect === 'unknown' : mayHaveActedOn(answer);
  return {
    outcome: failure(
      tool,
      { ...error, ...(retryAfterMs !== undefined && { retry_after_ms: retryAfterMs }) },
      mayHaveActed,
    ),
    sign: status >= 500 && !refusal && (!rule || curable) ? 'fault' : 'neutral',
    curable,
    retryAfterMs,
    stale: refusal === 'stale',
    sent: true,
  };
}

/** The one classification, for every adapter. Its messages never quote the backend. */
export function classify(tool: Tool, args: JsonObject, attempt: Attempt, now: number): Verdict {
  switch (attempt.kind) {
    case 'answered':
      return classifyAnswer(tool, args, attempt.answer, now);
    case 'timeout': {
      const outcome = failure(tool, reachError('timeout', 'The backend did not answer in time.'), true);
      return { outcome, sign: 'timeout', curable: true, sent: true };
    }
    case 'lost': {
      const outcome = failure(
        tool,
        reachError('unavailable', 'The connection broke before the backend had answered.'),
        true,
      );
      return { outcome, sign: 'fault', curable: true, sent: true };
    }
    case 'unsent': {
      if (!attempt.misconfigured) {
        const outcome = failure(tool, reachError('unavailable', 'The backend could not be reached.'), false);
        return { outcome, sign: 'fault', curable: true, sent: false };
      }
      const error = reachError('unavailable', attempt.cause.message, { retryable: false });
      return { outcome: { status: 'rejected', error }, curable: false, sent: false };
    }
  }
}
