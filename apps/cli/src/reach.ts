#!/usr/bin/env node
// An older Node must be able to parse this file, so all else is loaded after the check.
const LEAST_MAJOR = 24;

if (Number.parseInt(process.versions.node, 10) < LEAST_MAJOR) {
  console.error(
    `reach needs Node.js ${LEAST_MAJOR} or later, and this is ${process.version}. Get it from https://nodejs.org.`,
  );
  process.exitCode = 1;
} else {
  void import('./program.ts').then(({ run }) => run());
}
