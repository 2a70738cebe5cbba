export * from './health.ts';
export * from './log.ts';
export * from './metrics-server.ts';
export * from './metrics.ts';
export * from './redaction.rules.ts';
export * from './trace.ts';
export * from './tracing.ts';
