#!/usr/bin/env node
// An older Node must be able to parse this file, so all else is loaded after the check.
const LEAST_MAJOR = 26;

if (Number.parseInt(process.versions.node, 10) < LEAST_MAJOR) {
  console.error(
    `reach needs Node.js ${LEAST_MAJOR} or later, and this is ${process.version}. Get it from https://nodejs.org.`,
  );
  process.exitCode = 1;
} else {
  void import('node:module').then(async ({ enableCompileCache, flushCompileCache }) => {
    // Compiling the libraries is most of a start. A server may never exit in order, so its cache is saved once it runs.
    enableCompileCache();
    await (await import('./program.ts')).run();
    flushCompileCache();
  });
}
