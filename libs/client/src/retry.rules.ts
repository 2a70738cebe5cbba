import { type Answer, isPending } from '@reach/contracts';

const PAUSE_MS = { first: 200, most: 5000 };

/** Others are retryable too, but were retried at the backend already, or would ask a person again. */
const WORTH_RETRYING = ['unavailable', 'quota_exceeded'];

/** `chance` is from 0 to 1. */
export const backoffMs = (failures: number, chance: number): number =>
  Math.min(PAUSE_MS.first * 2 ** failures, PAUSE_MS.most) * (0.5 + chance / 2);

/** How long to pause before making the call anew; nothing if that is unsafe or not worth the wait. */
export function retryInMs(answer: Answer, failures: number, chance: number): number | undefined {
  if (isPending(answer) || !['rejected', 'failed'].includes(answer.status)) return undefined;
  const { retryable, type = '', retry_after_ms: askedMs = 0 } = answer.error ?? {};
  if (!retryable || !WORTH_RETRYING.includes(type) || askedMs > PAUSE_MS.most) return undefined;
  return askedMs + backoffMs(failures, chance);
}
