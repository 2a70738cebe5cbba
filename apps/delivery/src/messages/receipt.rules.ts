import { type ReachError, type Receipt, RECEIPTS } from '@reach/contracts';
import { edited, editedAt, type Message, type Progress, type Stop } from './message.ts';

const REVOCATION_ATTEMPTS = 5;
const rank = (receipt: Receipt) => RECEIPTS.indexOf(receipt);

export const statusAt = ({ receipts }: Stop): Receipt =>
  RECEIPTS.findLast((receipt) => receipts[receipt] !== undefined) ?? 'queued';

export const isPending = (stop: Stop): boolean => statusAt(stop) === 'queued';

/** The channel took it, and has not said since that it failed. */
export const isOut = (stop: Stop): boolean => stop.receipts.sent !== undefined && statusAt(stop) !== 'failed';

/** What was acted on was read, and what was read was delivered, whether or not those receipts came. */
export const hasReached = (stop: Stop, goal: Receipt): boolean =>
  isOut(stop) && RECEIPTS.slice(rank(goal)).some((receipt) => receipt !== 'revoked' && receipt in stop.receipts);

export function statusOf({ progress: { stops, closed, digest } }: Message): Receipt {
  const [best] = stops
    .filter(isOut)
    .map(statusAt)
    .sort((one, other) => rank(other) - rank(one));
  if (closed) return best === 'acted' ? best : 'revoked';
  return best ?? digest?.status ?? (stops.some(isPending) ? 'queued' : 'failed');
}

/** Also run after a send is recorded, because a message may have been closed while it was under way. */
export function revokeWhatIsOut({ stops, closed }: Progress): void {
  if (!closed) return;
  for (const stop of stops.filter(isOut)) {
    if (stop.receipts.acted === undefined) stop.receipts.revoked ??= closed.at;
    stop.revocationsLeft ??= REVOCATION_ATTEMPTS;
  }
}

/** A receipt may overtake the record of its own send, and then it stands in for that. */
export function noteReceipt(stop: Stop, receipt: Receipt, now: number): void {
  stop.firstTriedAt ??= now;
  stop.receipts[receipt] ??= now;
  if (receipt !== 'failed') stop.receipts.sent ??= now;
  if (isOut(stop)) delete stop.error;
  delete stop.notBefore;
  delete stop.awaited;
}

export const withReceipt = (message: Message, index: number, receipt: Receipt, now: number, error?: ReachError) =>
  editedAt(message, index, (stop, progress) => {
    stop.error = error ?? stop.error;
    noteReceipt(stop, receipt, now);
    revokeWhatIsOut(progress);
  });

/** The send that a person's own receipt is counted for: their latest, or else a shared one that they may have seen. */
export function stopSeenBy({ progress: { stops } }: Message, person: string): number {
  const own = stops.findLastIndex((stop) => stop.person === person && isOut(stop));
  return own >= 0 || !stops.some((stop) => stop.person === person) ? own : stops.findLastIndex(isOut);
}

/** Ends sending and escalation. `by` is a person who closed it by acting on it. */
export function closed(message: Message, note: string, now: number, by?: string): Message {
  if (message.progress.closed) return message;
  return edited(message, (progress) => {
    const acting = by === undefined ? undefined : progress.stops[stopSeenBy(message, by)];
    if (acting) noteReceipt(acting, 'acted', now);
    progress.closed = { at: now, note };
    delete progress.gatherUntil;
    revokeWhatIsOut(progress);
  });
}

/** Only a decision acts on an approval. */
export const receiptFor = ({ approval }: Message, claimed: Receipt): Receipt =>
  approval && claimed === 'acted' ? 'read' : claimed;
