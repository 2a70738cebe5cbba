export * from './batcher.ts';
export * from './busy-map.ts';
export * from './failures.ts';
export * from './lifecycle.ts';
export * from './memo.ts';
export * from './model-tokens.ts';
export * from './outage.ts';
export * from './slots.ts';
