import type { OutcomeVariables } from '@reach/catalog';
import type { JsonObject, Priority, ReachError, Receipt } from '@reach/contracts';

export const SOURCES = { notify: 'reach.notify', approval: 'reach.approval', digest: 'reach.digest' };

export interface ApprovalAsk {
  id: string;
  tool: string;
  arguments: JsonObject;
  expiresAt: number;
}

/** What is fixed when a message is made. */
export interface Content {
  id: string;
  tenant: string;
  receiver: string;
  source: string;
  priority: Priority;
  title: string;
  body: string;
  createdAt: number;
  traceparent: string;
  /** The one channel that the sender chose. */
  channel?: string;
  request?: { agent: string; user?: string; id: string };
  callbackUrl?: string;
  approval?: ApprovalAsk;
  /** A digest's messages. */
  items?: string[];
  /** Kept only if an output adapter may need it. */
  outcome?: OutcomeVariables;
  /** Only urgent messages have it. Without `until`, it goes on until the message is closed. */
  escalation?: { afterMs: number; until?: Receipt };
  retryForMs: number;
  retentionDays: number;
}

/** One channel for one person, on a message's route. */
export interface Stop {
  person: string;
  channel: string;
  receipts: Partial<Record<Receipt, number>>;
  failures: number;
  firstTriedAt?: number;
  notBefore?: number;
  /** `notBefore` is its turn in the channel's queue. */
  booked?: boolean;
  /** The channel has it, and will report the outcome. */
  awaited?: boolean;
  error?: ReachError;
  reference?: string;
  brokeQuietHours?: boolean;
  /** Set once the message is closed. */
  revocationsLeft?: number;
}

export interface Progress {
  stops: Stop[];
  /** A process is talking to a channel. */
  leaseUntil?: number;
  heldUntil?: number;
  /** A P2 that was within its receiver's hourly allowance. */
  sentAlone?: boolean;
  /** A P2 that was not, and waits for a digest. */
  gatherUntil?: number;
  digest?: { id: string; status: Receipt };
  /** The status that a digest's items know of. */
  itemsKnow?: Receipt;
  closed?: { at: number; note: string };
}

export interface Message extends Content {
  progress: Progress;
  version: number;
}

export const isUrgent = (content: Content): boolean => content.escalation !== undefined;

/** A copy of the message, with the change made to its progress. */
export function edited(message: Message, change: (progress: Progress) => void): Message {
  const progress = structuredClone(message.progress);
  change(progress);
  return { ...message, progress };
}

export const editedAt = (message: Message, index: number, change: (stop: Stop, progress: Progress) => void): Message =>
  edited(message, (progress) => progress.stops[index] && change(progress.stops[index], progress));
