export * from './columns.ts';
export * from './database.ts';
export * from './due-rows.ts';
export * from './embedded.ts';
export * from './held-rows.ts';
export * from './retention.ts';
