export * from './model.client.ts';
export * from './models.ts';
