export type UnwrittenRevisions = never;
