// Preloaded with --expose-gc. On SIGUSR2 it collects garbage and prints the bytes that are still held.
process.on('SIGUSR2', () => {
  globalThis.gc();
  const { heapUsed, external } = process.memoryUsage();
  console.log(`holds ${heapUsed + external}`);
});
