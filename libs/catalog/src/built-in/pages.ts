import type { BuiltInTool } from './manifest.ts';

export const PAGE_TOOLS: BuiltInTool[] = [];
