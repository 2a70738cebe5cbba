// Imports point down this list. Libraries in one row may not import each other.
const LAYERS = [
  ['apps/cli'],
  ['apps/(?!cli/)[^/]+'],
  ['libs/service'],
  ['libs/tools', 'libs/workspace', 'libs/identity', 'libs/status', 'libs/search', 'libs/models', 'libs/client'],
  ['libs/catalog'],
  ['libs/bus', 'libs/database', 'libs/counters'],
  ['libs/runtime'],
  ['libs/telemetry'],
  ['libs/contracts'],
];
const anyOf = (projects) => `^(${projects.join('|')})/`;

module.exports = {
  forbidden: [
    ...LAYERS.map((layer, row) => ({
      name: 'imports-point-one-way',
      severity: 'error',
      from: { path: anyOf(layer) },
      to: { path: anyOf(LAYERS.slice(0, row + 1).flat()), pathNot: '^$1/' },
    })),
    {
      name: 'library-has-no-layer',
      severity: 'error',
      from: {},
      to: { path: '^libs/', pathNot: anyOf(LAYERS.flat()) },
    },
    {
      name: 'rules-are-pure',
      severity: 'error',
      from: { path: '\\.rules\\.ts$' },
      to: { path: ['\\.(store|client|handler)\\.ts$', '^libs/(bus|database)/'], dependencyTypesNot: ['type-only'] },
    },
    {
      name: 'no-cycles',
      severity: 'error',
      from: {},
      to: { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } },
    },
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'node', 'default'] },
  },
};
