import * as fc from 'fast-check';
import { parse } from 'yaml';
import { exampleTenant } from '../../../test/support/examples.ts';
import { loadFiles } from '../../../test/support/loaded-workspace.ts';

const EXAMPLES = ['refund-desk', 'rest-crm', 'soap-erp', 'sql-replica', 'functions', 'mcp-upstream'];
const RUNS = { numRuns: Number(process.env.RUNS ?? 50) };

const AWKWARD = [
  '',
  '{',
  '{{',
  '{x}',
  '/~',
  '__proto__',
  'constructor',
  '\0',
  'args.',
  '(',
  'http://',
  '#/',
  -1,
  1e308,
];
const wrongValue = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constantFrom(...AWKWARD, null, [], {}, { $ref: '#' }));

/** Each value in a document, as its parent and its key there. */
const placesIn = (parent) =>
  Object.entries(parent).flatMap(([key, value]) => [
    { parent, key },
    ...(value && typeof value === 'object' ? placesIn(value) : []),
  ]);

async function expectFindingsAtMost(files) {
  const { findings } = await loadFiles(files);
  for (const { file, line, message } of findings) expect(file && line >= 1 && message).toBeTruthy();
}

describe.each(EXAMPLES)('%s loads or gets findings with a file and a line', (example) => {
  let files, manifest;
  beforeAll(async () => {
    ({ files } = await exampleTenant(example, 9));
    manifest = fc.constantFrom(...Object.keys(files).filter((path) => path.endsWith('.yaml')));
  });

  it('whatever value or key is replaced', async () => {
    await fc.assert(
      fc.asyncProperty(manifest, fc.nat(), wrongValue, fc.nat(4), async (path, index, value, toKey) => {
        const document = parse(files[path]);
        const places = placesIn(document);
        const { parent, key } = places[index % places.length];
        if (toKey === 0 && typeof value === 'string')
          Object.defineProperty(parent, value, { value: parent[key], enumerable: true });
        else parent[key] = value;
        await expectFindingsAtMost({ ...files, [path]: document });
      }),
      RUNS,
    );
  });

  it('whatever bytes are spliced in', async () => {
    const syntax = fc.constantFrom('*a', '&a ', '!!binary ', '\n---\n', '<<: ', '? ', '\t', '"', '[', '|\n', '%YAML');
    const splice = fc.oneof(fc.uint8Array({ maxLength: 8 }), syntax).map((bytes) => Buffer.from(bytes));
    await fc.assert(
      fc.asyncProperty(manifest, fc.nat(), fc.nat(40), splice, async (path, index, removed, added) => {
        const bytes = Buffer.from(files[path]);
        const at = index % bytes.length;
        await expectFindingsAtMost({
          ...files,
          [path]: Buffer.concat([bytes.subarray(0, at), added, bytes.subarray(at + removed)]),
        });
      }),
      RUNS,
    );
  });
});

it.each([
  [
    'aliases that multiply',
    Array.from({ length: 12 }, (_, n) => `a${n + 1}: &a${n + 1} [${`*a${n},`.repeat(9)}]`).join('\n'),
  ],
  ['an alias inside itself', 'a: &self [*self]'],
  ['nesting without end', `a: ${'['.repeat(100_000)}${']'.repeat(100_000)}`],
])('reports %s as an error', async (_, text) => {
  const { findings } = await loadFiles({ 'acme/tenant.yaml': `a0: &a0 x\n${text}`, 'acme/backends.yaml': {} });
  expect(findings).toContainEqual(
    expect.objectContaining({ severity: 'error', file: expect.stringContaining('tenant.yaml') }),
  );
});
