export * from './counters.ts';
export * from './memory-counters.ts';
export * from './redis.ts';
export { MemoryScratch, Scratch } from './scratch.ts';
export { Signals } from './signals.ts';
