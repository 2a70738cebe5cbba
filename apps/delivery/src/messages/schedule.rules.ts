import { HOUR_MS, MINUTE_MS, type ReachError, type Receipt, SECOND_MS } from '@reach/contracts';
import type { Sent } from '../channels/channel.ts';
import { editedAt, isUrgent, type Message, type Stop } from './message.ts';
import { hasReached, isOut, isPending, noteReceipt, revokeWhatIsOut, statusOf } from './receipt.rules.ts';

export type Task = { at: number } & (
  { kind: 'send' | 'revoke'; stop: number } | { kind: 'gather' } | { kind: 'tell items'; status: Receipt }
);

const FAILURES_BEFORE_NEXT_STOP = 3;
/** An urgent message tries its next stop rather than wait this long for one. */
const PATIENCE_MS = 30 * SECOND_MS;
const ASK_AGAIN_MS = 10 * MINUTE_MS;

/** From a second, doubling. `chance` is a random number below 1. */
export const backoffMs = (failures: number, mostMs: number, chance: number): number =>
  Math.round(Math.min(SECOND_MS * 2 ** (failures - 1), mostMs) * (1 - chance / 2));

/** The first stop that is still worth waiting for. Once none is, those that may yet work take turns. */
function chooseStop(message: Message, now: number): Stop | undefined {
  const pending = message.progress.stops.filter(isPending);
  const isPromising = ({ failures, notBefore = 0, awaited, firstTriedAt = now }: Stop) =>
    failures < FAILURES_BEFORE_NEXT_STOP &&
    (!isUrgent(message) || (awaited ? now - firstTriedAt : notBefore - now) < PATIENCE_MS);
  return pending.find(isPromising) ?? pending.sort((one, other) => (one.notBefore ?? 0) - (other.notBefore ?? 0))[0];
}

function nextSend(message: Message, now: number): Task | undefined {
  const { escalation, progress } = message;
  const out = progress.stops.filter(isOut);
  const goal = escalation ? escalation.until : 'sent';
  const stop = goal && out.some((one) => hasReached(one, goal)) ? undefined : chooseStop(message, now);
  if (!stop) return undefined;
  const escalatesAt = out.map(({ receipts }) => (receipts.sent ?? 0) + (escalation?.afterMs ?? 0));
  const patienceEndsAt = escalation && stop.awaited ? (stop.firstTriedAt ?? 0) + PATIENCE_MS : 0;
  const readyAt = Math.min(stop.notBefore ?? 0, patienceEndsAt > now ? patienceEndsAt : Infinity);
  const at = Math.max(readyAt, progress.heldUntil ?? 0, ...escalatesAt);
  return { kind: 'send', stop: progress.stops.indexOf(stop), at };
}

function firstTask(message: Message, now: number): Task | undefined {
  const { stops, closed, digest, gatherUntil, heldUntil = 0, itemsKnow = 'queued' } = message.progress;
  const status = statusOf(message);
  const forItems = status === 'delivered' || status === 'read' || status === 'acted' ? 'sent' : status;
  if (message.items && forItems !== itemsKnow) return { kind: 'tell items', status: forItems, at: 0 };
  const toRevoke = stops.findIndex(({ revocationsLeft }) => revocationsLeft);
  if (toRevoke >= 0) return { kind: 'revoke', stop: toRevoke, at: stops[toRevoke]?.notBefore ?? 0 };
  if (closed || digest) return undefined;
  return gatherUntil ? { kind: 'gather', at: Math.max(gatherUntil, heldUntil) } : nextSend(message, now);
}

/** What is to be done next for a message, and from when. Nothing, once it has come to rest. */
export function nextTask(message: Message, now: number): Task | undefined {
  const task = firstTask(message, now);
  return task && { ...task, at: Math.max(task.at, message.progress.leaseUntil ?? 0) };
}

/** Waiting for a turn costs no attempt. */
export const postponed = (message: Message, index: number, until: number, booked: boolean): Message =>
  editedAt(message, index, (stop) => Object.assign(stop, { notBefore: until, booked }));

export const claimed = (message: Message, index: number, now: number, leaseMs: number, isQuiet: boolean): Message =>
  editedAt(message, index, (stop, progress) => {
    progress.leaseUntil = now + leaseMs;
    if (!isPending(stop)) return;
    stop.firstTriedAt ??= now;
    stop.brokeQuietHours = isQuiet;
    stop.booked = false;
  });

export const released = (message: Message): Message => ({
  ...message,
  progress: { ...message.progress, leaseUntil: undefined },
});

/** `failures` is the count at which the attempt began. */
export const withSend = (message: Message, index: number, failures: number, sent: Sent, now: number): Message =>
  editedAt(message, index, (stop, progress) => {
    stop.reference = sent.reference;
    if (sent.receipt !== 'queued') noteReceipt(stop, sent.receipt, now);
    else if (isPending(stop) && stop.failures === failures) {
      Object.assign(stop, { awaited: true, notBefore: now + ASK_AGAIN_MS });
    }
    revokeWhatIsOut(progress);
  });

export interface Failure {
  error: ReachError;
  /** The count at which the attempt began, so that news of it is taken once. */
  failures: number;
  chance: number;
}

export const withFailure = (message: Message, index: number, { error, failures, chance }: Failure, now: number) =>
  editedAt(message, index, (stop) => {
    if (!isPending(stop) || stop.failures !== failures) return;
    stop.firstTriedAt ??= now;
    Object.assign(stop, { error, failures: failures + 1, awaited: false });
    if (!error.retryable || now - stop.firstTriedAt >= message.retryForMs) return noteReceipt(stop, 'failed', now);
    const pauseMs = backoffMs(stop.failures, isUrgent(message) ? MINUTE_MS : HOUR_MS / 4, chance);
    stop.notBefore = now + Math.max(pauseMs, error.retry_after_ms ?? 0);
  });

export const withRevocation = (message: Message, index: number, error: ReachError | undefined, now: number): Message =>
  editedAt(message, index, (stop) => {
    stop.revocationsLeft = error?.retryable ? (stop.revocationsLeft ?? 1) - 1 : 0;
    stop.notBefore = now + (error?.retry_after_ms ?? 5 * SECOND_MS);
  });
