export type UnwrittenDelivery = never;
