import { z } from 'zod';
import { MINUTE_MS, SECOND_MS } from '../limits.ts';
import { Name, Scope, ToolName } from '../names.ts';
import { Count, Expression, JsonSchema, Milliseconds, SecretRef } from './common.ts';
import { toolRouting } from './routing.ts';

export const ModelSettings = z
  .strictObject({
    provider: z.enum(['openai', 'anthropic', 'gemini', 'openai-compatible']),
    model: z.string().min(1),
    url: z
      .url({ protocol: /^https?$/, error: 'must be an http or https URL', abort: true })
      .refine((text) => !new URL(text).username && !new URL(text).search, 'must have no credentials or query')
      .optional()
      .describe("The API's base, such as http://127.0.0.1:11434/v1; by default the provider's own"),
    api_key: SecretRef.optional(),
    timeout_ms: Milliseconds.max(5 * MINUTE_MS)
      .default(5 * SECOND_MS)
      .describe('The time for one decision, retries included'),
    temperature: z.number().min(0).max(2).optional(),
    max_output_tokens: Count.default(1024),
    options: JsonSchema.default({}).describe("The AI SDK's provider options, such as reasoningEffort"),
  })
  .refine(({ provider, url }) => provider !== 'openai-compatible' || url, {
    path: ['url'],
    error: 'is required for an openai-compatible server',
  })
  .refine(({ provider, api_key: key }) => provider === 'openai-compatible' || key, {
    path: ['api_key'],
    error: 'is required, as { secret: NAME }',
  });
export type ModelSettings = z.infer<typeof ModelSettings>;

export const tenantRuns = {
  models: z
    .strictObject({
      main: ModelSettings.optional().describe('Chooses tools and composes replies'),
      light: ModelSettings.optional().describe('Summarises sessions'),
    })
    .default({}),
  asks: z
    .strictObject({
      candidates: Count.max(40).default(8).describe('Tools that are considered for one ask'),
      min_confidence: z.number().min(0).max(1).default(0.7).describe('Below this the user is asked'),
      max_steps: Count.max(50).default(8).describe('Calls in one ask, before it is handed to a person'),
      max_repeats: Count.min(2).default(3).describe('The same call or question this often is handed to a person'),
      trail_days: Count.default(7),
      route_days: Count.default(90).describe('How long confirmed and corrected routes are kept'),
    })
    .prefault({}),
};

const Liquid = z.string().min(1).describe('A Liquid template');

export const ReplyTemplate = z.union(
  [Liquid, z.strictObject({ en: Liquid, zh: Liquid.optional() })],
  'must be a template, or one for each of en and zh',
);
export type ReplyTemplate = z.infer<typeof ReplyTemplate>;

/** The fields of a tool's manifest that an ask uses. */
export const toolRuns = {
  reply: ReplyTemplate.optional().describe('What an ask tells the user, from `args` and `output`'),
};

const StepName = z.string().regex(/^[a-z][a-z0-9_]{0,63}$/, 'must be snake_case');

const FlowStep = z
  .strictObject({
    tool: ToolName.optional(),
    arguments: z.record(z.string(), Expression).default({}).describe('Expressions on `args`, `caller` and `steps`'),
    ask: Expression.optional().describe('Instead of a tool: an expression that gives the text of an ask'),
    agent: Name.optional().describe('Take the step as this agent, which may hold no scope that the caller lacks'),
    after: z.array(StepName).default([]).describe('The steps that must end, or be skipped, first'),
    when: Expression.optional().describe('The step is skipped unless this holds'),
    on_failure: z.enum(['stop', 'continue']).default('stop'),
  })
  .refine(({ tool, ask }) => (tool === undefined) !== (ask === undefined), 'must have either tool or ask');
export type FlowStep = z.infer<typeof FlowStep>;

const MAX_FLOW_STEPS = 50;

/** One entry under flows/. */
export const Flow = z.strictObject({
  name: ToolName,
  version: z.string().regex(/^\d+\.\d+\.\d+$/, 'must be a version with three numbers, such as 1.0.0'),
  category: z.enum(['read', 'write']),
  ...toolRouting,
  auth_scopes: z.array(Scope).describe("The caller needs all of these, and those of each step's tool"),
  input_schema: JsonSchema,
  steps: z
    .record(StepName, FlowStep)
    .refine((steps) => Object.keys(steps).length > 0, 'must have a step')
    .refine((steps) => Object.keys(steps).length <= MAX_FLOW_STEPS, `must have at most ${MAX_FLOW_STEPS} steps`),
  output: z.record(z.string(), Expression).optional().describe("By default each step's output, under its name"),
  reply: ReplyTemplate.optional().describe('What to tell the user, from `args`, `steps` and `output`'),
});
export type Flow = z.infer<typeof Flow>;
