export * from './finding.ts';
export * from './load.ts';
export * from './import/write-tools.ts';
