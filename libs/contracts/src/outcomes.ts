import type { ReachError } from './errors.ts';
import { type AcceptedRequest, type DecidedCall, internalEvent } from './internal.ts';
import type { Json } from './json.ts';
import type { Status } from './results.ts';

/** How a call ended, before any caller's masks. */
export type Outcome =
  | {
      status: 'succeeded';
      output?: Json;
      /** Why the backend's answer is no output. */
      unusable?: string;
    }
  | { status: 'rejected' | 'failed' | 'unknown' | 'cancelled'; error: ReachError };

/** An ask or a flow, as others hear of it. */
export interface EndedRun extends AcceptedRequest {
  revision: string;
  /** A flow's name. */
  tool?: string;
  /** What an ask said. */
  text?: string;
}

/** A result or a resolution that has been published. It comes at least once. */
export interface Ended {
  request: DecidedCall | EndedRun;
  kind: 'result' | 'resolution';
  status: Status;
  /** The published bytes, so after masks. */
  event: string;
}

export const endedFor = (service: 'router' | 'permission' | 'memory' | 'delivery') =>
  internalEvent<Ended>(service, 'ended');
