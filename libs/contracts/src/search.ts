export type UnwrittenSearch = never;
