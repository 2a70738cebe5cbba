export * from './feature.ts';
export * from './results.ts';
