export * from './guarded-fetch.client.ts';
export * from './guarded-pool.client.ts';
export * from './guarded-socket.client.ts';
