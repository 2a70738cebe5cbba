// Preloaded with --expose-gc. On SIGUSR2 it prints the bytes still held after a collection, and the young generation's.
import { getHeapSpaceStatistics } from 'node:v8';

process.on('SIGUSR2', () => {
  const young = getHeapSpaceStatistics().find((space) => space.space_name === 'new_space').physical_space_size;
  globalThis.gc();
  const { heapUsed, external } = process.memoryUsage();
  console.log(`holds ${heapUsed + external} ${young}`);
});
