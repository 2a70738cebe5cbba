export * from './finding.ts';
export * from './load.ts';
