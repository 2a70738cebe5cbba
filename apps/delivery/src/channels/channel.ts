import type { AddressRule } from '@reach/catalog';
import {
  type CallRequest,
  type ChannelPost,
  type ChannelSettings,
  type Group,
  type JsonObject,
  type Priority,
  type Rate,
  reachError,
  type ReachError,
  type Receipt,
  type Recipient,
  type SecretRef,
} from '@reach/contracts';
import type { ApprovalAsk } from '../messages/message.ts';

/** A message as one channel gets it for one person. Its texts are plain, and not yet escaped or cut. */
export interface Outgoing {
  id: string;
  /** The same for every attempt on this channel for this person. */
  sendId: string;
  failedAttempts: number;
  tenant: string;
  person: string;
  contact: Partial<Recipient | Group>;
  source: string;
  priority: Priority;
  brokeQuietHours: boolean;
  title: string;
  /** The title, marked if it is urgent. */
  heading: string;
  body: string;
  createdAt: number;
  request?: { agent: string; request_id: string };
  approval?: ApprovalAsk;
  items?: { id: string; title: string; link?: string }[];
  /** What the channel's output adapter made. */
  payload?: JsonObject;
  /** Links are absent while the installation has no public URL. */
  link?: string;
  receiptUrl?: string;
  /** Names this send in what the service posts back. */
  ticket: string;
}

/** A channel's way to the outside. */
export interface Means {
  addresses: AddressRule;
  /** Ends with the channel's timeout. */
  signal: AbortSignal;
  traceparent: string;
  secret: (reference: SecretRef) => Promise<string>;
  callTool: (call: CallRequest) => Promise<void>;
}

export interface Sent {
  /** `queued` means that the outcome comes later, as an event. */
  receipt: 'queued' | 'sent' | 'delivered';
  /** What the channel needs in order to revoke it. */
  reference?: string;
}

/** What a verified post says about the send that the ticket names. */
export type Heard = { ticket: string } & (
  | { receipt: Exclude<Receipt, 'queued' | 'revoked'>; reason?: string }
  | {
      button: 'approve' | 'deny' | 'acknowledge';
      isPressedBy: (person: Recipient) => boolean;
      /** Shows a text to the one who pressed it. */
      reply: (text: string) => Promise<unknown>;
    }
);

/** Retries, pacing, quiet hours, templates and receipts are all handled above this. */
export interface Channel<Settings extends ChannelSettings = ChannelSettings> {
  /** Whether an approval can be answered from it: in the message itself, or through its link. */
  answers?(settings: Settings): 'directly' | 'by link' | undefined;
  /** The service's own limit, and whether it counts for each receiver separately. */
  rate?: Rate & { perReceiver?: boolean };
  /** Throws SendFailure. Any other error counts as a passing one. */
  send(message: Outgoing, settings: Settings, means: Means): Promise<Sent>;
  revoke?(message: Outgoing & { note: string; reference?: string }, settings: Settings, means: Means): Promise<unknown>;
  /** Throws a Problem if the post is not genuine. `url` is where it was sent. */
  hear?(post: ChannelPost & { url: string }, settings: Settings, means: Means): Promise<Heard | undefined>;
}

/** The caller sees `error`, so it holds codes only. The service's own words go into `cause`, for the log. */
export class SendFailure extends Error {
  constructor(
    readonly error: ReachError,
    cause?: unknown,
  ) {
    super(error.message, { cause });
  }
}

export const refused = (code: string, cause?: unknown): SendFailure =>
  new SendFailure(reachError('backend_error', `The channel refused the message: ${code}.`), cause);

export const unavailable = (code: string, cause?: unknown, retryAfterMs?: number): SendFailure =>
  new SendFailure(
    reachError('unavailable', `The channel can't take the message now: ${code}.`, { retry_after_ms: retryAfterMs }),
    cause,
  );
