export type UnwrittenApprovals = never;
