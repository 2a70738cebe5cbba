import { z } from 'zod';
import { PROBLEM_STATUS, type ProblemReason } from '../errors.ts';
import { Identifier } from '../names.ts';
import { Progress, Result } from '../results.ts';
import { Provider } from './tool-calls.ts';

export const ProblemDetails = z.object({
  title: z.string(),
  status: z.int(),
  reason: z.enum(Object.keys(PROBLEM_STATUS) as ProblemReason[]),
  detail: z.string(),
});
export type ProblemDetails = z.infer<typeof ProblemDetails>;

export const ToolFormat = z.enum([...Provider.options, 'mcp']);
export type ToolFormat = z.infer<typeof ToolFormat>;

export const ToolsQuery = z.strictObject({
  format: ToolFormat.default('mcp'),
  compact: z.stringbool().optional().describe("By default, whether the caller has more tools than the tenant's limit"),
  strict: z.stringbool().default(true).describe("Whether to use OpenAI's strict mode where a schema allows it"),
});
export type ToolsQuery = z.infer<typeof ToolsQuery>;

export const ToolList = z.object({
  tools: z.array(z.looseObject({})).describe("What the provider's `tools` parameter takes"),
  compact: z.boolean(),
  revision: z.string(),
});
export type ToolList = z.infer<typeof ToolList>;

export const ToolCallsBody = z.strictObject({
  format: Provider,
  message: z.unknown().describe("The model's message; for `openai-responses`, the response's `output`"),
  id: Identifier.nullish().describe('Names this turn, so that sending it again repeats no call'),
  session: Identifier.nullish(),
});

export const ToolCallsAnswer = z.object({
  messages: z.array(z.looseObject({})).describe('To append to the conversation'),
  results: z.array(z.union([Result, Progress])).describe('In the order of the calls'),
});

export const EventsQuery = z.strictObject({
  until: z.enum(['result', 'resolution']).default('result').describe('Whether to stay open after an `unknown` result'),
});
