export * from './health.ts';
export * from './log.ts';
export * from './trace.ts';
export * from './tracing.ts';
