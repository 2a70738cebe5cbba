import { z } from 'zod';
import { builtInTool } from './manifest.ts';

export const MAX_QUERY_CHARACTERS = 8000;
export const DEFAULT_SEARCH_LIMIT = 8;

export const SEARCH_FOR_TOOLS = builtInTool(
  'router',
  {
    name: 'reach.search_tools',
    category: 'read',
    description: 'Use to find the tools for a task. Gives the best first, with their input schemas.',
  },
  z.object({
    query: z.string().min(1).max(MAX_QUERY_CHARACTERS).describe('The task, in plain words'),
    limit: z.int().min(1).max(100).default(DEFAULT_SEARCH_LIMIT),
  }),
);

export const DESCRIBE_TOOL = builtInTool(
  'router',
  {
    name: 'reach.describe_tool',
    category: 'read',
    description: "Use to get a tool's full definition before calling it.",
  },
  z.object({ name: z.string().min(1).max(200) }),
);

export const SEARCH_TOOLS = [SEARCH_FOR_TOOLS, DESCRIBE_TOOL];
