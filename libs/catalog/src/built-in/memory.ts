import { MEMORY_SCOPE } from '@reach/contracts';
import { z } from 'zod';
import { builtInTool } from './manifest.ts';

const MAX_TEXT_LENGTH = 100_000;

const Text = z.string().min(1).max(MAX_TEXT_LENGTH);
const Label = z.string().min(1).max(200);

const memoryTool = (name: string, category: 'read' | 'write', description: string, input: z.ZodObject) =>
  builtInTool('memory', { name, category, description, auth_scopes: [MEMORY_SCOPE] }, input);

const RememberArguments = z.object({
  text: Text.describe('Kept whole'),
  entity: Label.optional().describe('Who or what it is about, such as order/A-000017'),
  time: Label.optional().describe('When it was so, as an ISO 8601 date or time; by default now'),
  replaces: Label.optional().describe('The id of a memory that this one corrects'),
});
export type RememberArguments = z.infer<typeof RememberArguments>;

const RecallArguments = z.object({
  query: Text,
  limit: z.int().min(1).max(100).optional(),
  entity: Label.optional().describe('Favour memories about this'),
  history: z.boolean().optional().describe('Also give memories that newer ones have superseded'),
});
export type RecallArguments = z.infer<typeof RecallArguments>;

export const REMEMBER = memoryTool(
  'reach.remember',
  'write',
  'Use to keep a fact, preference or event about this user for later sessions.',
  RememberArguments,
);

export const RECALL = memoryTool(
  'reach.recall',
  'read',
  'Use to look up what is remembered about this user, from this session or earlier ones.',
  RecallArguments,
);

export const RECALL_SESSION = memoryTool(
  'reach.recall_session',
  'read',
  'Use instead of a long history: the instructions, summary and latest turns of this session, and related memories.',
  z.object({ query: Text.optional().describe('What the user has just said') }),
);

export const FORGET = memoryTool(
  'reach.forget',
  'write',
  'Use when the user asks to have one memory forgotten, or all of them. Give either id or all.',
  z.object({ id: Label.optional(), all: z.boolean().optional() }),
);

export const MEMORY_TOOLS = [REMEMBER, RECALL, RECALL_SESSION, FORGET];
