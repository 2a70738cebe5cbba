export type UnwrittenAudit = never;
