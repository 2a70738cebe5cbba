import { z } from 'zod';
import { Name, Scope } from '../names.ts';
import { Count } from './common.ts';

/** The fields of a tool's manifest that help to find it. */
export const toolRouting = {
  description: z.string().min(1).describe('When to use the tool, written for a model'),
  examples: z.array(z.string()).default([]).describe('Requests that this tool serves, as people say them'),
  not_for: z.array(z.string()).default([]).describe('Requests that sound like this tool, but are not for it'),
};

const ToolPattern = z
  .string()
  .regex(/^([A-Za-z][A-Za-z0-9_.-]{0,127}\*?|\*)$/, "must be a tool's name, or its start followed by *");

export const SearchSettings = z.strictObject({
  min_score: z.number().min(0).max(1).optional().describe('Below this score no tool fits. Replaces the built-in bar'),
  compact_above: Count.default(40).describe('A caller with more tools than this gets a compact listing'),
  pinned: z.array(ToolPattern).default([]).describe('Tools that a compact listing always defines in full'),
  frequent: z.int().min(0).max(40).default(5).describe("How many of an agent's most called tools it may add to them"),
});

export const tenantRouting = { search: SearchSettings.prefault({}) };

const Domain = z.strictObject({
  keywords: z.array(z.string().min(1)).default([]).describe('Words or phrases that bring its tools forward'),
  tools: z.array(ToolPattern).min(1),
  scope: Scope.optional().describe('If given, the keywords steer only callers who hold this scope'),
  priority: z.int().default(0).describe('The higher wins when a request or a tool is in several domains'),
});
export type Domain = z.infer<typeof Domain>;

/** domains.yaml */
export const Domains = z.record(Name, Domain);
export type Domains = z.infer<typeof Domains>;
