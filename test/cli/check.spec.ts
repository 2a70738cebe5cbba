import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { cli } from '../support/processes.ts';
import { times } from '../support/waiting.ts';
import { readTool, scratchFolder, takes, tenantFiles, writeFiles } from '../support/workspace.ts';

let cwd;
beforeEach(async () => (cwd = await scratchFolder()));
afterEach(() => rm(cwd, { recursive: true }));

const run = (...args: string[]) => cli(args, { cwd });
const read = (path: string) => readFile(join(cwd, path), 'utf8');
const BACKENDS = { main: { type: 'http', url: 'https://backend.test' } };

async function check(tools, files = {}, ...args) {
  await writeFiles(join(cwd, 'ws'), { ...tenantFiles({ tools, backends: BACKENDS }), ...files });
  const { code, stdout } = await run('check', 'ws', ...args);
  return { code, lines: stdout.trim().replaceAll('ws/acme/', '').split('\n') };
}

it('makes a workspace that passes the check, and overwrites none', async () => {
  expect((await run('init', 'new')).code).toBe(0);
  expect(await run('check', 'new')).toMatchObject({ code: 0, stdout: expect.stringContaining(': 0 errors') });
  await writeFiles(cwd, { 'new/acme/tenant.yaml': '# mine' });
  expect(await run('init', 'new')).toMatchObject({ code: 1, stderr: expect.stringContaining('Nothing was written') });
  expect(await read('new/acme/tenant.yaml')).toBe('# mine');
});

const MISTAKES = `- name: look
  version: 1.0.0
  description: Use to find a thing.
  category: read
  auth_scopes: [use]
  input_schema:
    type: object
    properties:
      id: { type: integer }
  example_arguments:
    - id: 1
    - id: one
  backend: mian
  http:
    method: GET
    path: /things
    parameters:
      id: { in: header, name: Host }
  view:
    summary: { n: size( }
- name: other
  colour: red
`;

it('lists every mistake with its file and line', async () => {
  const { code, lines } = await check([readTool('look')], {
    'acme/tools/bad.yaml': MISTAKES,
    'acme/tools/broken.yml': 'a: 1\nb: [\nc: 2',
    'acme/tools/pasted.yaml': 'name:\u00a0pasted\nversion: 1.0.0',
    'acme/tools/void.yaml': '',
    'acme/tools/schema.json': JSON.stringify(readTool('odd', takes({ a: { type: 'text' } })), null, 1),
    'acme/environments/live.yaml': 'backends:\n  main:\n    url: ftp://backend.test',
  });
  expect(code).toBe(1);
  for (const expected of [
    /^tools\/bad.yaml:1: error: "look" is already defined at tools\/all.yaml:1$/,
    /^tools\/bad.yaml:12: error: example_arguments.1.id: expected integer$/,
    /^tools\/bad.yaml:13: error: .*did you mean "main"/,
    /^tools\/bad.yaml:18: error: .*no header "Host" can be set/,
    /^tools\/bad.yaml:20: error: view.summary.n is not a valid CEL/,
    /^tools\/bad.yaml:22: error: unknown key "colour"/,
    /^tools\/broken.yml:3: error: not valid YAML/,
    /^tools\/pasted.yaml:1: error: .*no-break/,
    /^tools\/void.yaml:1: warning: the file defines nothing/,
    /^tools\/schema.json:12: error: input_schema is not a valid JSON Schema/,
    /^environments\/live.yaml:3: error: main.url: .*\(in the environment live\)$/,
  ])
    expect(lines).toContainEqual(expect.stringMatching(expected));
});

it('warns of look-alikes, until one says what it is not for', async () => {
  const description = 'Use to see the state of a refund that a customer has asked for';
  const tools = (more) => [
    readTool('order.get', { description: 'One.' }),
    readTool('orders.get', { description: 'Two.', ...more }),
    readTool('getOrder', { description: 'Three.', ...more }),
    readTool('refund.state', { description }),
    readTool('refund.progress', { description: `${description} earlier`, ...more }),
  ];
  expect(await check(tools({}))).toEqual({
    code: 0,
    lines: [
      expect.stringContaining('"orders.get" looks like "order.get"'),
      expect.stringContaining('"getOrder" looks like "order.get"'),
      expect.stringContaining('"refund.progress" overlaps that of "refund.state"'),
      '1 tenant, 5 tools: 0 errors, 3 warnings',
    ],
  });
  expect((await check(tools({ not_for: ['something else'] }))).lines).toHaveLength(1);
});

it('counts a warning that holds for many tools, instead of repeating it', async () => {
  const { lines } = await check(times(50, (index) => readTool(`t${index}`, { auth_scopes: ['unheld'] })));
  expect(lines.slice(2)).toEqual([
    expect.stringContaining('(and in 47 more places)'),
    expect.stringContaining('50 tools'),
  ]);
});

it('holds versions to an earlier copy of the workspace', async () => {
  await writeFiles(join(cwd, 'old'), tenantFiles({ tools: [readTool('look', takes({ a: {} }))], backends: BACKENDS }));
  const { code, lines } = await check([readTool('look', takes({ b: {} }))], {}, '--against', 'old');
  expect([code, lines[0]]).toEqual([1, expect.stringMatching(/^tools\/all.yaml:2: error: .*needs version 2\.0\.0/)]);
});

it('reads files as people save them', async () => {
  const tool = `\uFEFF# A tool\r\n---\r\n- &base\r\n  name: first\r\n  version: 1.0.0\r\n  description: 查询订单\r\n  category: read\r\n  auth_scopes: [\r\n    use,\r\n  ]\r\n  input_schema: {type: object}\r\n  backend: main\r\n  http: {method: GET, path: /a}\r\n- {<<: *base, name: second, description: Another}\r\n---\r\n`;
  const files = {
    'acme/tools/saved.YAML': tool,
    'acme/tools/._saved.yaml': Buffer.from([0, 255]),
    'acme/tools/notes.txt': '[',
  };
  await writeFiles(cwd, { 'ws/globex/tenant.YML': 'roles: {}', 'ws/globex/backends.json': '{}' });
  const tabbed = { 'acme/tools/tabbed.json': JSON.stringify(readTool('third'), null, '\t') };
  expect((await check([], { ...files, ...tabbed })).lines).toEqual(['2 tenants, 3 tools: 0 errors, 0 warnings']);
});

it("writes reference pages in which a manifest's text stays text", async () => {
  const fields = {
    id: { type: 'string', description: 'a | b\n<script>' },
    lines: { type: 'array', items: takes({ sku: { enum: ['x'] } }).input_schema },
  };
  await check([
    readTool('order.get', {
      ...takes(fields, ['id']),
      inject: { lines: '[]' },
      output_schema: takes(fields).input_schema,
      example_arguments: [{ id: 'A' }],
    }),
  ]);
  expect((await run('reference', 'ws', '--out', 'docs')).code).toBe(0);
  expect(await read('docs/acme/README.md')).toContain('| [order.get](tools/order.get.md) | read | low |');
  const [args, output] = (await read('docs/acme/tools/order.get.md')).split('## Output');
  expect(args).toContain('| id | string | yes | a \\| b \\<script\\> |\n\n## Example calls');
  expect(output).toContain('| lines\\[\\].sku | any | yes | One of: x. |');
});

it('writes JSON Schemas that tell a sound manifest from a misspelt one', async () => {
  await run('schemas', 'schemas');
  const { Ajv2020 } = await import('ajv/dist/2020.js');
  const fits = new Ajv2020({ strict: false, logger: false }).compile(
    JSON.parse(await read('schemas/tools.schema.json')),
  );
  const view = { last: { '/a': 1 }, summary: { n: { count: '/a' } } };
  expect([{ view }, { veiw: view }].map((more) => fits(readTool('look', more)))).toEqual([true, false]);
});

it('imports a document in two files, and later updates it without losing edits', async () => {
  const document = (required) => ({
    'api/main.yaml': 'openapi: 3.0.3\npaths:\n  /pets: {$ref: pets.yaml}\n  /lost: {$ref: lost.yaml}',
    'api/pets.yaml': { post: { operationId: 'addPet', parameters: [{ name: 'name', in: 'query', required }] } },
  });
  const importIt = (...more) =>
    run('import', 'openapi', 'api/main.yaml', '--backend', 'main', '--out', 'ws/acme/tools', ...more);
  const file = 'ws/acme/tools/main.addPet.yaml';
  await writeFiles(cwd, document(false));
  expect((await importIt()).stdout).toMatch(/skipped \/lost: .*lost.yaml: the file is missing\nImported 1 operation/);
  expect((await check([])).code).toBe(0);

  const edited = (await read(file)).replace('risk_level: high', 'risk_level: low # reviewed');
  await writeFiles(cwd, { [file]: edited, ...document(true) });
  expect((await importIt()).stdout).toContain('--update would change it');
  expect(await read(file)).toBe(edited);
  await importIt('--update');
  expect(await read(file)).toMatch(/version: 2\.0\.0.*risk_level: low # reviewed.*required:\n +- name/s);
});
