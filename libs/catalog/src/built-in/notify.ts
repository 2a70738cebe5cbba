import type { BuiltInTool } from './manifest.ts';

export const NOTIFY_TOOLS: BuiltInTool[] = [];
