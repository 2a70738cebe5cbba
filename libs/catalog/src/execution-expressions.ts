import type { Json, JsonObject } from '@reach/contracts';
import { CALLER_FIELDS, type CallVariables, Expressions } from './expression.ts';

/** What `errors` rules see. */
export const ANSWER_EXPRESSIONS = new Expressions<{
  args: JsonObject;
  status: bigint;
  headers: Record<string, unknown>;
  body: Json;
}>({ args: 'map', status: 'int', headers: 'map', body: 'dyn' });

export interface FollowUpVariables extends CallVariables {
  /** The idempotency key that the backend was given. */
  key: string;
  /** The backend's answer to the call that started a long task. */
  started: Json;
  /** What a follow-up read or a callback says. */
  body: Json;
}

/** What `reconcile` and `long_running` see. */
export const FOLLOW_UP_EXPRESSIONS = new Expressions<FollowUpVariables>({
  args: 'map',
  caller: CALLER_FIELDS,
  key: 'string',
  started: 'dyn',
  body: 'dyn',
});
