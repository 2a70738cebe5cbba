export type UnwrittenQuotas = never;
