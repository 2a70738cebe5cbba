export * from './callback-urls.ts';
export * from './installation-key.ts';
export * from './key.store.ts';
export * from './tokens.ts';
export { AUDIENCE } from './claims.rules.ts';
export * from './revocations.ts';
export type { Revocation } from './revocation.store.ts';
