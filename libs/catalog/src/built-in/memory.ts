import type { BuiltInTool } from './manifest.ts';

export const MEMORY_TOOLS: BuiltInTool[] = [];
