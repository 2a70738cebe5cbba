import type { Run } from '../calls/outcome.ts';

export type Strike = 'denial' | 'failure';

const DENIALS = new Set(['forbidden', 'approval_denied']);
const MISTAKES = new Set(['invalid_arguments', 'idempotency_conflict']);

/** Answers about the installation's credentials or the backend's load, and so not about the call. */
const NOT_THE_CALLERS = new Set([401, 403, 407, 408, 429]);

/** What stop-loss counts. A backend's outage is never held against the caller. */
export function strikeOf({ outcome, attempts }: Pick<Run, 'outcome' | 'attempts'>): Strike | undefined {
  if (outcome.status === 'rejected')
    return DENIALS.has(outcome.error.type) ? 'denial' : MISTAKES.has(outcome.error.type) ? 'failure' : undefined;
  const status = attempts.at(-1)?.status ?? 0;
  return outcome.status === 'failed' && status >= 400 && status < 500 && !NOT_THE_CALLERS.has(status)
    ? 'failure'
    : undefined;
}
