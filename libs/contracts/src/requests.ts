import { z } from 'zod';
import { unwrapCall } from './api/wrapped-call.ts';
import { digest } from './digest.ts';
import { Problem } from './errors.ts';
import { type AcceptedRequest, type Caller, type CallRequest, internalEvent, type Origin } from './internal.ts';
import { type Json, JsonError, parseJson, parseJsonBytes } from './json.ts';
import { MAX_REQUEST_BYTES, MAX_REQUEST_NESTING } from './limits.ts';
import { Identifier } from './names.ts';

export const CallData = z.strictObject({
  tool: Identifier.describe("A tool's name or its portable alias"),
  arguments: z.unknown().optional().describe('An object, or a string that holds one as JSON'),
  session: Identifier.nullish(),
  idempotency_key: Identifier.nullish(),
  deadline: z.iso.datetime({ offset: true }).nullish().describe('The call is not sent after this time'),
});
export type CallData = z.infer<typeof CallData>;

export const HttpCall = CallData.extend({ id: Identifier.nullish() });

const MAX_ASK_LENGTH = 8000;

export const AskText = z
  .string()
  .max(MAX_ASK_LENGTH, `must be at most ${MAX_ASK_LENGTH} characters`)
  .regex(/\S/, 'must say something');

export const AskData = z.strictObject({
  text: AskText.describe('What the user wants, or their answer to the last question in this session'),
  session: CallData.shape.session,
  deadline: CallData.shape.deadline.describe('No step is sent after this time'),
});
export type AskData = z.infer<typeof AskData>;

export const HttpAsk = AskData.extend({ id: Identifier.nullish() });

export interface AskRequest extends AcceptedRequest {
  text: string;
  /** Set for a step of a flow that is declared a read. */
  readsOnly?: boolean;
}

export const RouteAsk = internalEvent<AskRequest>('router', 'route-ask');

export const cloudEvent = <Type extends string, Data extends z.ZodType>(type: Type, data: Data) =>
  z.object({ specversion: z.literal('1.0'), id: Identifier, source: z.string().min(1), type: z.literal(type), data });

export const RequestEvent = z.discriminatedUnion('type', [
  cloudEvent('reach.call', CallData),
  cloudEvent('reach.ask', AskData),
]);
export type RequestEvent = z.infer<typeof RequestEvent>;

export const tooLarge = (limitBytes = MAX_REQUEST_BYTES): Problem =>
  new Problem('too_large', `The request is larger than the limit of ${limitBytes} bytes.`);

/** Parses a request's bytes within the limits on size and nesting. */
export function readRequestJson(bytes: Uint8Array, limitBytes = MAX_REQUEST_BYTES): Json {
  if (bytes.length > limitBytes) throw tooLarge(limitBytes);
  try {
    return parseJsonBytes(bytes, MAX_REQUEST_NESTING);
  } catch (error) {
    throw error instanceof JsonError ? new Problem(error.reason, `The request is ${error.message}`) : error;
  }
}

/** A string that isn't JSON stays as it is, for the router to refuse with a result that the model can read. */
function unwrapArguments(given: unknown): Json {
  if (typeof given !== 'string') return (given as Json | undefined) ?? {};
  try {
    return given.trim() === '' ? {} : (parseJson(given, MAX_REQUEST_NESTING) ?? {});
  } catch {
    return given;
  }
}

export function acceptCall(id: string, data: CallData, caller: Caller, origin: Origin): CallRequest {
  const { tool, args: given } = unwrapCall(data.tool, unwrapArguments(data.arguments));
  const args = unwrapArguments(given);
  return {
    id,
    caller,
    origin,
    tool,
    arguments: args,
    session: data.session ?? undefined,
    idempotencyKey: data.idempotency_key ?? undefined,
    callerDeadline: data.deadline ? Date.parse(data.deadline) : undefined,
    // Without the deadline, which a client may compute anew for each resend.
    fingerprint: digest(caller.user, data.session, tool, args, data.idempotency_key),
  };
}

export const acceptAsk = (id: string, data: AskData, caller: Caller, origin: Origin): AskRequest => ({
  id,
  caller,
  origin,
  text: data.text,
  session: data.session ?? undefined,
  callerDeadline: data.deadline ? Date.parse(data.deadline) : undefined,
  fingerprint: digest('ask', caller.user, data.session, data.text),
});
