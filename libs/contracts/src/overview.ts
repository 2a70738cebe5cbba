import { z } from 'zod';
import { Dimension } from './errors.ts';
import type { JsonObject } from './json.ts';
import { AdditionsBody } from './revisions.ts';

export const TrafficQuery = z.strictObject({ window: z.enum(['1h', '24h', '7d']).default('1h') });
export type TrafficWindow = z.infer<typeof TrafficQuery>['window'];

export const TrafficBucket = z.object({
  time: z.string().describe('When it begins'),
  statuses: z.record(z.string(), z.int()).describe('The calls that ended in it'),
  failures: z.partialRecord(Dimension, z.int()),
  p50_ms: z.number().optional().describe('From receipt to result, of calls that succeeded without an approval'),
  p95_ms: z.number().optional(),
});
export type TrafficBucket = z.infer<typeof TrafficBucket>;

export const Traffic = z.object({
  bucket_ms: z.int(),
  sampled: z.boolean().describe('Whether some latencies or dimensions are estimated from the newest calls of a bucket'),
  buckets: z.array(TrafficBucket),
});
export type Traffic = z.infer<typeof Traffic>;

export const BackendState = z.object({
  name: z.string(),
  type: z.string(),
  tools: z.int(),
  probe: z.enum(['passing', 'failing', 'off']),
  open_breakers: z.array(z.object({ group: z.string().optional(), open_for_ms: z.int() })),
  disabled: z.boolean(),
});
export type BackendState = z.infer<typeof BackendState>;

export const BackendStates = z.object({ backends: z.array(BackendState) });
export type BackendStates = z.infer<typeof BackendStates>;

export const DirectoryQuery = z.strictObject({
  q: z.string().max(200).default('').describe('Words that the name or the description must all hold'),
  limit: z.coerce.number().int().min(1).max(500).default(100),
});

export const ToolSummary = z.object({
  name: z.string(),
  description: z.string(),
  category: z.enum(['read', 'write']),
  risk: z.enum(['low', 'medium', 'high']),
  built_in: z.boolean(),
});
export type ToolSummary = z.infer<typeof ToolSummary>;

export const ToolDirectory = z.object({ tools: z.array(ToolSummary), total: z.int() });
export type ToolDirectory = z.infer<typeof ToolDirectory>;

const Schema = z.looseObject({}) as z.ZodType<JsonObject>;

export const ToolDetails = ToolSummary.extend({
  version: z.string(),
  scopes: z.array(z.string()),
  input_schema: Schema.describe('What a caller must meet; it has no injected arguments'),
  example_arguments: z.array(Schema),
  objection: z.string().optional().describe("Why this token can't call it now"),
});
export type ToolDetails = z.infer<typeof ToolDetails>;

export const TrialBody = AdditionsBody.pick({ tools: true, backends: true, grants: true });

export const ConsoleSignIn = z.union(
  [
    z.strictObject({ link: z.string().max(100).describe('The code of a one-time link') }),
    z.strictObject({ token: z.string().max(8192), tenant: z.string().max(40).optional() }),
  ],
  'give a link or a token',
);

export const ConsoleSession = z.object({
  csrf: z.string().describe('To be sent as the header reach-csrf, without which the cookie counts for nothing'),
  trace_url: z.string().optional().describe("A trace's address, with {trace_id} in place of its id"),
});
export type ConsoleSession = z.infer<typeof ConsoleSession>;
