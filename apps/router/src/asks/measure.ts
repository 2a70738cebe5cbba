import type { Revision } from '@reach/catalog';
import { metrics, type Trace } from '@reach/telemetry';
import type { Decision } from './decision.ts';
import { firstTryOf } from './first-try.rules.ts';

/** Counts a decision, and notes it in its span. What was said stays out: the ask's trail has that. */
export function measureDecision(decision: Decision, revision: Revision, trace: Trace): Decision {
  const { tenant } = revision;
  const { move, record } = decision;
  const notices = record.notices.map(({ type }) => type);
  trace.set({
    'reach.candidates': record.candidates.map(({ tool, score }) => `${tool} ${score.toFixed(2)}`),
    'reach.decided_by': record.by,
    'reach.verdict': move.kind,
    'reach.chosen': move.kind === 'call' ? move.calls.map(({ tool }) => tool) : undefined,
    'reach.notices': notices.length ? notices : undefined,
  });
  const lacking = ['model', 'memory'].find((part) => notices.some((type) => type === `${part}_unavailable`)) ?? '';
  metrics.decisions.record({ tenant, decider: record.by, lacking });
  const outcome = firstTryOf(decision, revision);
  if (outcome) metrics.firstTries.record({ tenant, outcome });
  return decision;
}
