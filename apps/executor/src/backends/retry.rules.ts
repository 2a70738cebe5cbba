import { type Tool, tuningOf } from '@reach/catalog';
import type { Outcome } from '@reach/contracts';
import { unknown } from '../calls/outcome.ts';
import type { Verdict } from './classify.rules.ts';

export const isSafeToResend = (tool: Tool): boolean => !tool.isWrite || tool.manifest.execution.idempotent;

/** How long to wait before trying again, or nothing if that is useless, unsafe or too late. */
export function retryPauseMs(
  tool: Tool,
  verdict: Verdict,
  retriesMade: number,
  timeLeftMs: number,
  random: number,
): number | undefined {
  const { max_retries: maxRetries, backoff, backoff_ms: firstMs } = tuningOf(tool);
  if (!verdict.curable || retriesMade >= maxRetries || (verdict.sent && !isSafeToResend(tool))) return undefined;
  const backoffMs = backoff === 'fixed' ? firstMs : firstMs * 2 ** retriesMade;
  // The jitter comes on top of Retry-After, or all who were told the same time would come back together.
  const pauseMs = Math.max(backoffMs, verdict.retryAfterMs ?? 0) + (random * backoffMs) / 2;
  return pauseMs < timeLeftMs ? pauseMs : undefined;
}

/** Once an attempt may have acted, only a success ends the doubt: a later refusal may be the echo of that attempt. */
export function afterAttempt(before: Outcome | undefined, latest: Outcome): Outcome {
  if (latest.status === 'succeeded' || latest.status === 'unknown') return latest;
  if (before?.status === 'unknown') return latest.status === 'failed' ? unknown(latest.error) : before;
  return latest.status === 'rejected' ? (before ?? latest) : latest;
}
