export type UnwrittenRuns = never;
