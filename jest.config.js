const project = (displayName, ...testMatch) => ({
  displayName,
  testMatch: testMatch.map((pattern) => `<rootDir>/${pattern}`),
  transform: { '\\.ts$': '@swc/jest' },
  extensionsToTreatAsEsm: ['.ts'],
  setupFiles: ['<rootDir>/test/support/seed.js'],
  globals: { TEST_MODE: displayName },
});

// test/e2e runs twice: against `reach dev`, and against one process per service on real servers.
export default {
  testTimeout: 90_000,
  maxWorkers: 2,
  reporters: ['default', '<rootDir>/test/support/tally.js'],
  projects: [
    project('unit', '{apps,libs}/**/*.spec.ts', 'test/faults/**/*.spec.ts'),
    project('embedded', 'test/{e2e,adapters,cli}/**/*.spec.ts'),
    project('cluster', 'test/{e2e,adapters,cluster}/**/*.spec.ts'),
    project('k8s', 'test/k8s/**/*.spec.ts'),
    project('browser', 'test/browser/**/*.spec.ts'),
    project('models', 'test/models/**/*.spec.ts'),
    project('observability', 'test/observability/**/*.spec.ts'),
    project('install', 'test/install/**/*.spec.ts'),
  ],
};
