export type UnwrittenApi = never;
