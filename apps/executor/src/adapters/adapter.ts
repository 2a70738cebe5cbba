import type { Tool } from '@reach/catalog';
import type { Caller, FieldProblem, Json, JsonObject } from '@reach/contracts';

export interface BackendRequest {
  tool: Tool;
  caller: Caller;
  /** The caller's arguments and the injected ones. */
  arguments: JsonObject;
  /** For a write: the same on every resend. */
  idempotencyKey?: string;
  /** For a long task: where the backend reports its end. */
  callbackUrl?: string;
}

/** What a backend said. Every adapter speaks in HTTP's statuses, so that one classification serves all. */
export interface Answer {
  status: number;
  headers: Record<string, string | string[] | undefined>;
  body: Json;
  /** Why there is no body, if the backend sent one that can't be used. */
  unusable?: string;
  /**
   * Set when the backend works and turned the call down, whatever the status says. `doubtful` may have had an effect.
   * `stale` was for a token or session that has expired, and the next attempt gets a new one.
   */
  refusal?: 'clean' | 'doubtful' | 'stale';
}

/** One attempt, as the adapter that makes it sees it. */
export interface Exchange {
  readonly traceparent: string;
  /** Call it just before the first byte that could have an effect goes out. It throws if the attempt was given up. */
  sending(): void;
  /** Called when nobody waits for the answer any more. */
  onAbandon(abort: () => void): void;
  /** Names a secret that the backend is given. It is removed from whatever the attempt answers or throws. */
  hide(secret: string): void;
}

export type Hiding = Pick<Exchange, 'hide'>;

/** Reaches one backend. It makes one attempt: timeouts, retries, failover and breakers are written once, above it. */
export interface Adapter {
  /** Copies of the backend; at least one. */
  readonly endpoints: string[];
  /** Why the request can't be expressed. Asked before anything is claimed. */
  check(request: BackendRequest): FieldProblem[];
  /** Throws if there is no answer. Whether that is safe depends on whether `exchange.sending` was called. */
  send(endpoint: string, request: BackendRequest, exchange: Exchange): Promise<Answer>;
  /** Must change nothing. A status below 500 passes. */
  probe(endpoint: string, exchange: Exchange): Promise<Answer>;
  /** For `reach doctor`: a probe with credentials. */
  examine?(endpoint: string, request: BackendRequest, exchange: Exchange): Promise<Answer>;
  /** For a report that comes later: names the secrets and held tokens of this caller's requests. Sends nothing. */
  hideSecrets?(caller: Caller, hiding: Hiding): Promise<void>;
  close(): Promise<void>;
}

export const ok = (body: Json): Answer => ({ status: 200, headers: {}, body });

/** Thrown before sending, for a fault in the configuration that trying again can't cure. The agent sees the message. */
export class Misconfigured extends Error {}
