import type { BuiltInTool } from './manifest.ts';

export const SEARCH_TOOLS: BuiltInTool[] = [];
