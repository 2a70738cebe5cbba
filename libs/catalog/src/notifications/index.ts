export * from './directory.ts';
export * from './html.ts';
export * from './liquid.ts';
export * from './outcome.rules.ts';
