export * from './callback-urls.ts';
export * from './installation-key.ts';
export * from './key.store.ts';
export * from './tokens.ts';
