export * from './approval.rules.ts';
export * from './audit.rules.ts';
export * from './levels.rules.ts';
export * from './policy.rules.ts';
export * from './redaction.rules.ts';
export * from './stop-loss.rules.ts';
export * from './variables.ts';
