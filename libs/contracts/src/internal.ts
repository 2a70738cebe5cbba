import type { AuditRecord } from './audit.ts';
import type { ReachError } from './errors.ts';
import type { Json, JsonObject } from './json.ts';
import type { ServiceName } from './names.ts';

export interface Caller {
  tenant: string;
  agent: string;
  user?: string;
  /** The user's roles. */
  roles?: string[];
  /** Whoever holds the installation's key. It may use the admin API, and calls no tool. */
  operator?: boolean;
}

/** Stock MCP clients give up after about 5 s and send the call again, so every answer has to leave within 4. */
export const MCP_WAIT_MS = 3000;
/** How long a write that was answered as pending answers resends once it has ended. */
export const MCP_UNSEEN_MS = 30_000;

export interface Origin {
  /** `service` is a step that a service takes for the caller, such as one of an ask. */
  via: 'kafka' | 'http' | 'mcp' | 'service';
  /** With `via: 'service'`: who is told how the step ended, and what it is a step of. */
  parent?: { service: 'router' | 'delivery'; id: string; readByModel?: boolean };
  /** The first step of an ask, which has been counted against the call quotas in its place. */
  counted?: boolean;
  receivedAt: number;
  traceparent: string;
  /** Signal channels of the processes that wait for this request. */
  watchers: string[];
  /** The caller sent no id, so a second copy can only be told by its content. */
  withoutId?: boolean;
}

/** A request that was parsed and authenticated. */
export interface AcceptedRequest {
  id: string;
  caller: Caller;
  origin: Origin;
  session?: string;
  callerDeadline?: number;
  /** Tells a resend from another request under the same id. */
  fingerprint: string;
}

export interface CallRequest extends AcceptedRequest {
  tool: string;
  arguments: Json;
  idempotencyKey?: string;
}

interface Routing extends CallRequest {
  /** The catalog revision that every later stage reads. */
  revision: string;
  deadline: number;
  /** How its approval ended, if it waited for one. Only such a call takes over a held row of the ledger. */
  approval?: AuditRecord['approval'];
}

/** Names a real tool, with valid arguments. */
export interface RoutedCall extends Routing {
  arguments: JsonObject;
}

export interface Grant {
  /** What allowed the call, for the audit record. */
  rule: string;
  injected: JsonObject;
  /** JSON Pointers to the parts of the output that this caller may not see. */
  masks: string[];
  /** The grant holds only if the manifest's `owner` look-up passes. */
  ifOwner?: boolean;
}

export interface GrantedCall extends RoutedCall {
  grant: Grant;
}

/** Only the ledger may answer it, because a copy of the same request may have been allowed. */
export interface RefusedCall extends Routing {
  refusal: { status: 'rejected' | 'cancelled'; error: ReachError; rule?: string };
}

export type DecidedCall = GrantedCall | RefusedCall;

export const refuse = (call: Routing, error: ReachError, rule?: string): RefusedCall => ({
  ...call,
  refusal: { status: 'rejected', error, rule },
});

/** Tenant and agent names hold no slash, so this is unambiguous. */
export const requestKey = ({ caller, id }: Pick<AcceptedRequest, 'caller' | 'id'>): string =>
  `${caller.tenant}/${caller.agent}/${id}`;

/** What a watcher hears when a request is settled or has begun to wait. It may be lost. */
export interface RequestSignal {
  key: string;
  /** Given only inside one process, where it saves a look-up. */
  settled?: { fingerprint: string; event: string };
}

/** An event for one service's inbox. */
export interface InternalEvent<Data> {
  service: ServiceName;
  pattern: string;
  /** Never set: it carries the type. */
  data?: Data;
}

export type EventData<Event extends InternalEvent<unknown>> = NonNullable<Event['data']>;

export const internalEvent = <Data>(service: ServiceName, name: string): InternalEvent<Data> => ({
  service,
  pattern: `${service}.${name}`,
});

/** An event that its handler answers. It may be asked more than once, so answering it must be idempotent. */
export interface Question<Data, Answer> extends InternalEvent<Data> {
  /** Never set: it carries the type. */
  answer?: Answer;
}

export const question = <Data, Answer>(service: ServiceName, name: string): Question<Data, Answer> =>
  internalEvent(service, name);

export const RouteCall = internalEvent<CallRequest>('router', 'route-call');
export const AuthorizeCall = internalEvent<RoutedCall>('permission', 'authorize-call');
export const ExecuteCall = internalEvent<DecidedCall>('executor', 'execute-call');
