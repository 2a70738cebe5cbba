import { z } from 'zod';
import { ApprovalNotice } from './approvals.ts';
import { AuditRecord } from './audit.ts';
import { digest } from './digest.ts';
import { PROBLEM_STATUS, type ProblemReason, ReachError } from './errors.ts';
import { type AcceptedRequest, requestKey } from './internal.ts';
import { type Json, type JsonObject, stringifyJson } from './json.ts';
import { Identifier } from './names.ts';
import { isoTime } from './time.ts';

export const Status = z.enum(['succeeded', 'rejected', 'failed', 'unknown', 'partial', 'needs_input', 'cancelled']);
export type Status = z.infer<typeof Status>;

/** What `reach.get_page` takes. */
export const PageRef = z.object({
  request_id: Identifier,
  path: z
    .string()
    .max(4000)
    .regex(/^(\/|$)/)
    .optional()
    .describe('A JSON Pointer into the whole output'),
  cursor: z
    .string()
    .max(4000)
    .regex(/^\d{1,9}(\.\d{1,9})*$/)
    .optional()
    .describe("From an earlier page's `next`"),
  max_tokens: z.int().min(100).optional().describe("The page's size; by default the tool's own budget"),
});
export type PageRef = z.infer<typeof PageRef>;

export const Omission = z.object({
  path: z.string().describe('A JSON Pointer into the output; empty for all of it'),
  reason: z.enum(['masked', 'view', 'too_large', 'invalid_output', 'erased']),
  message: z.string().optional(),
  page: PageRef.optional().describe('The arguments with which `reach.get_page` returns it'),
});
export type Omission = z.infer<typeof Omission>;

const Subject = z.object({
  request_id: z.string(),
  agent: z.string(),
  user: z.string().optional(),
  session: z.string().optional(),
  tool: z.string().optional(),
  trace_id: z.string(),
});

const ending = {
  output: (z.unknown() as z.ZodType<Json>).optional(),
  omitted: z.array(Omission).optional(),
  error: ReachError.optional(),
};

export const StepSummary = z.object({
  request_id: z.string(),
  name: z.string().optional().describe("The step's name in its flow"),
  agent: z.string().optional().describe('Whom the step was delegated to'),
  tool: z.string().optional(),
  arguments: (z.record(z.string(), z.unknown()) as z.ZodType<JsonObject>).optional(),
  status: Status,
});
export type StepSummary = z.infer<typeof StepSummary>;

export const Notice = z.object({
  type: z.enum(['memory_unavailable', 'model_unavailable', 'reply_failed']),
  message: z.string(),
});
export type Notice = z.infer<typeof Notice>;

/** What only an ask or a flow has. */
const runEnding = {
  reply: z.string().optional().describe('What to tell the user'),
  question: z.string().optional().describe('With needs_input: answer it by the next ask in the same session'),
  steps: z.array(StepSummary).optional(),
  effects: z.array(StepSummary).optional().describe('The writes that succeeded, or may have'),
  notices: z.array(Notice).optional().describe('What the request had to do without'),
};

export const Result = Subject.extend({
  status: Status,
  replayed: z.boolean().describe('Whether an idempotency key matched an earlier request'),
  ...ending,
  ...runEnding,
});
export type Result = z.infer<typeof Result>;

export const Progress = Subject.extend({
  status: z.enum(['awaiting_approval', 'running']),
  approval_id: z.string().optional(),
  approval: ApprovalNotice.optional(),
});
export type Progress = z.infer<typeof Progress>;

export const Resolution = Subject.extend({
  status: z.enum(['succeeded', 'failed']),
  by: z.enum(['reconcile', 'late_answer', 'operator']),
  operator: z.string().optional(),
  note: z.string().optional(),
  ...ending,
});
export type Resolution = z.infer<typeof Resolution>;

export const DeadLetter = z.object({
  reason: z.enum(Object.keys(PROBLEM_STATUS) as ProblemReason[]),
  message: z.string(),
  request_id: z.string().optional(),
  agent: z.string().optional(),
  trace_id: z.string().optional(),
  record: z.object({ topic: z.string(), partition: z.int(), offset: z.string() }).optional(),
  payload: z.string().optional().describe("The first 64 KiB of the record's value, with tokens blanked"),
});
export type DeadLetter = z.infer<typeof DeadLetter>;

export const PUBLISHED_EVENTS = {
  'reach.result': Result,
  'reach.progress': Progress,
  'reach.resolution': Resolution,
  'reach.dead_letter': DeadLetter,
  'reach.audit': AuditRecord,
};
type Published = { [Type in keyof typeof PUBLISHED_EVENTS]: z.infer<(typeof PUBLISHED_EVENTS)[Type]> };

export const traceIdOf = (traceparent: string): string => traceparent.slice(3, 35);

export const subjectOf = (request: AcceptedRequest & { tool?: string }): z.infer<typeof Subject> => ({
  request_id: request.id,
  agent: request.caller.agent,
  user: request.caller.user,
  session: request.session,
  tool: request.tool,
  trace_id: traceIdOf(request.origin.traceparent),
});

/** A structured CloudEvent. Copies of one event share `about`, and so their id. */
const eventOf = <Data>(type: string, about: string, data: Data, time: string) => ({
  specversion: '1.0',
  id: digest(type, about),
  source: 'agent-reach',
  type,
  time,
  data,
});

export const encodeEvent = (type: string, about: string, data: unknown, time: string): string =>
  stringifyJson(eventOf(type, about, data, time));

/** A result, progress or resolution. */
export interface AnswerEvent {
  type: string;
  time: string;
  data: z.infer<typeof Subject> & { status: string };
}

type AnswerType = Exclude<keyof Published, 'reach.dead_letter' | 'reach.audit'>;

/** An event about a request; the caller gives what is particular to its type. */
export function answerEvent<Type extends AnswerType>(
  type: Type,
  request: AcceptedRequest & { tool?: string },
  fields: Omit<Published[Type], keyof z.infer<typeof Subject>> & { status: string },
  now: number,
): AnswerEvent {
  const data = Object.assign(subjectOf(request), fields);
  return eventOf(type, `${requestKey(request)}/${fields.status}`, data, isoTime(now));
}

export const encodeAnswer = <Type extends AnswerType>(...parts: Parameters<typeof answerEvent<Type>>): string =>
  stringifyJson(answerEvent(...parts));

const DATA_FIELD = '"data":';

/** The `data` of an event from `encodeEvent`, byte for byte. No caller's text comes before that field. */
export const eventData = (event: string): string => event.slice(event.indexOf(DATA_FIELD) + DATA_FIELD.length, -1);
