import { type Ended, eventData, parseStored, reachError, type Result } from '@reach/contracts';
import type { Message } from '../messages/message.ts';
import { withReceipt } from '../messages/receipt.rules.ts';
import { withFailure } from '../messages/schedule.rules.ts';

/** A write that may have happened is not made again. A resolution can still show that it did. */
export function withToolOutcome(
  message: Message,
  { stop, failedAttempts: failures, chance }: { stop: number; failedAttempts: number; chance: number },
  { status, event }: Ended,
  now: number,
): Message {
  if (status === 'succeeded') return withReceipt(message, stop, 'delivered', now);
  const { error = reachError('backend_error', `The call ended as ${status}.`) } = parseStored<Result>(eventData(event));
  const retryable = error.retryable && (status === 'rejected' || status === 'failed');
  return withFailure(message, stop, { error: { ...error, retryable }, failures, chance }, now);
}
