export type UnwrittenMemory = never;
