export * from './directory.ts';
export * from './liquid.ts';
export * from './outcome.rules.ts';
