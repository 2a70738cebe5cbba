import { SchemaCompiler } from '@reach/catalog';
import { stringifyJson } from '@reach/contracts';
import * as fc from 'fast-check';
import { importOpenApi } from './import-openapi.ts';

const ref = (name: string) => ({ $ref: `#/components/schemas/${name}` });
const json = (schema, type = 'application/json') => ({ required: true, content: { [type]: { schema } } });

const run = (document, files = {}, options = {}) =>
  importOpenApi(
    {
      name: 'api.yaml',
      text: typeof document === 'string' ? document : stringifyJson(document),
      read: (path) => files[path],
    },
    { backend: 'crm', ...options },
  );

async function toolFor(
  operation,
  { schemas = {}, path = '/things', method = 'post', version = { openapi: '3.0.3' } } = {},
) {
  const { tools, skipped } = await run({
    ...version,
    paths: { [path]: { [method]: operation } },
    components: { schemas },
  });
  expect(skipped).toEqual([]);
  const validate = new SchemaCompiler().compile(tools[0].input_schema);
  return { ...tools[0], takes: (args) => validate(args).length === 0 };
}

it('makes reads low risk by default, and writes high', async () => {
  const { tools, server } = await run({
    openapi: '3.1.0',
    servers: [{ url: 'https://{region}.example.com/v2/', variables: { region: { default: 'eu' } } }],
    paths: { '/a/{id}': { get: { operationId: 'getThing' }, delete: { summary: 'Remove it' } } },
  });
  expect(server).toBe('https://eu.example.com/v2');
  expect(tools).toMatchObject([
    { name: 'crm.getThing', description: 'Get thing.', category: 'read', auth_scopes: ['crm.read'] },
    {
      name: 'crm.delete_a_id',
      category: 'write',
      risk_level: 'high',
      auth_scopes: ['crm.write'],
      http: { body: 'none' },
    },
  ]);
});

it('imports a filter whose schema contains filters', async () => {
  const Filter = {
    type: 'object',
    properties: { field: { type: 'string' }, and: { type: 'array', items: ref('Filter') } },
  };
  const tool = await toolFor({ requestBody: json(ref('Filter')) }, { schemas: { Filter } });
  expect([{ field: 'a' }, { field: 1 }].map((leaf) => tool.takes({ and: [{ and: [leaf] }] }))).toEqual([true, false]);
});

it('validates a parent that lists the children that inherit from it', async () => {
  const child = (name) => ({ allOf: [ref('Pet'), { properties: { [name]: { type: 'boolean' } }, required: [name] }] });
  const Pet = { required: ['id'], properties: { id: { type: 'integer' } }, oneOf: [ref('Cat'), ref('Dog')] };
  for (const parent of [Pet, { ...Pet, discriminator: { propertyName: 'id' } }]) {
    const tool = await toolFor(
      { requestBody: json(ref('Pet')) },
      { schemas: { Pet: parent, Cat: child('purrs'), Dog: child('barks') } },
    );
    expect([{ id: 1, purrs: true }, { id: 1 }, { purrs: true }].map((body) => tool.takes({ body }))).toEqual([
      true,
      false,
      false,
    ]);
  }
});

it("reads OpenAPI 3.0's own dialect, and leaves out what only the server writes", async () => {
  const properties = {
    id: { type: 'string', readOnly: true },
    price: { type: 'number', minimum: 0, exclusiveMinimum: true, multipleOf: 0.01 },
    state: { type: 'string', enum: ['open'], nullable: true },
    count: { type: 'integer', enum: ['1'], example: '1' },
    code: { type: 'string', pattern: '^\\_+$' },
  };
  const tool = await toolFor({ requestBody: json({ properties, required: ['id', 'price', 'state'] }) });
  expect(Object.keys(tool.input_schema.properties)).toEqual(['price', 'state', 'count', 'code']);
  expect(tool.input_schema.properties.count).toEqual({ type: 'integer', enum: [1], examples: [1] });
  expect([19.99, 0].map((price) => tool.takes({ price, state: null }))).toEqual([true, false]);
});

it('gives parameters that share a name an argument each', async () => {
  const parameters = ['path', 'query', 'header'].map((place) => ({
    name: 'id',
    in: place,
    schema: { type: 'string' },
  }));
  const tool = await toolFor(
    { parameters: [...parameters, { name: 'page[size]', in: 'query' }], requestBody: json({ properties: { id: {} } }) },
    { path: '/things/{id}' },
  );
  expect(tool.http.parameters).toEqual({
    id: { in: 'path' },
    id_query: { in: 'query', name: 'id' },
    id_header: { in: 'header', name: 'id' },
    page_size: { in: 'query', name: 'page[size]' },
  });
  expect(tool.http.body.argument).toBe('body');
});

it.each([
  ['*/*', { type: 'object' }, 'application/json'],
  ['application/*+json', { type: 'object' }, 'application/json'],
  ['*/*', { type: 'string', format: 'binary' }, 'application/octet-stream'],
  ['image/*', {}, 'application/octet-stream'],
  ['text/*', { type: 'string' }, 'text/plain'],
  ['application/merge-patch+json', {}, 'application/merge-patch+json'],
])('sends a body of %s with %j as %s', async (listed, schema, type) => {
  expect((await toolFor({ requestBody: json(schema, listed) })).http.body).toEqual({ type, argument: 'body' });
});

it("reads Swagger 2.0's lists, forms and files", async () => {
  const list = { type: 'array', items: { type: 'string' } };
  const parameters = [
    { name: 'csv', in: 'query', ...list },
    { name: 'multi', in: 'query', ...list, collectionFormat: 'multi' },
    { name: 'pipes', in: 'formData', ...list, collectionFormat: 'pipes' },
    { name: 'photo', in: 'formData', type: 'file', required: true },
  ];
  const tool = await toolFor({ parameters }, { version: { swagger: '2.0' } });
  expect(tool.http.parameters).toEqual({ csv: { in: 'query', explode: false }, multi: { in: 'query' } });
  expect(tool.http.body).toEqual({
    type: 'multipart/form-data',
    fields: { pipes: { style: 'pipeDelimited' }, photo: { file: true } },
  });
  expect([{ photo: { base64: 'AA==' } }, {}].map(tool.takes)).toEqual([true, false]);
});

it('follows references between files, each relative to its own', async () => {
  const { tools } = await run(
    'openapi: 3.1.0\npaths: {/a: {$ref: "paths/a.yaml"}}\nx-id: {type: integer, maximum: 9223372036854775807}',
    {
      'paths/a.yaml': 'get: {parameters: [{$ref: "../my%20parts.json#/id"}]}',
      'my parts.json':
        '{"id": {"name": "id", "in": "query", "schema": {"$ref": "#/alias"}}, "alias": {"$ref": "api.yaml#/x-id"}}',
    },
  );
  expect(tools[0].input_schema.properties).toEqual({ id: { type: 'integer', maximum: 9223372036854775807n } });
});

it('names each operation that it skips, and why', async () => {
  const uses = ($ref) => ({ post: { requestBody: json({ $ref }) } });
  const { tools, skipped } = await run({
    openapi: '3.1.0',
    paths: {
      '/a': uses('#/nothing'),
      '/b': uses('b.yaml'),
      '/c': uses('https://example.com/c'),
      '/d': { trace: {}, get: {} },
      '/e': uses('#/loop'),
    },
    loop: { $ref: '#/loop' },
  });
  expect(tools).toHaveLength(1);
  expect(skipped.map(({ operation, reason }) => `${operation}: ${reason}`)).toEqual([
    'POST /a: $ref "#/nothing" leads nowhere',
    'POST /b: the file b.yaml is missing',
    expect.stringMatching(/^POST \/c: .* is not fetched/),
    'TRACE /d: no tool can use this method',
    'POST /e: $ref "#/loop" leads only to itself',
  ]);
});

it('leaves credentials to the backend, and sends operations to the backend of their server', async () => {
  const parameters = ['key', 'token', 'q'].map((name) => ({ name, in: 'query' }));
  const on = (url) => ({ servers: [{ url }], get: { parameters } });
  const { tools, notes } = await run(
    {
      openapi: '3.0.0',
      paths: { '/a': on('https://a'), '/b': on('https://b') },
      components: { securitySchemes: { k: { type: 'apiKey', in: 'query', name: 'key' } } },
    },
    {},
    { omit: ['token'], servers: { 'https://a': 'files' } },
  );
  expect(tools.map(({ backend, http }) => [backend, Object.keys(http.parameters)])).toEqual([
    ['files', ['q']],
    ['crm', ['q']],
  ]);
  expect(notes).toEqual([{ operation: 'GET /b', message: expect.stringContaining('https://b') }]);
});

it('says so when it leaves out a parameter that it cannot place', async () => {
  const parameters = [
    { name: 'a', in: 'Query ' },
    { name: 'b', in: 'qeury' },
  ];
  const { tools, notes } = await run({ openapi: '3.0.0', paths: { '/': { get: { parameters } } } });
  expect([tools[0].http.parameters, notes[0].message]).toEqual([
    { a: { in: 'query' } },
    expect.stringContaining('"b" in "qeury"'),
  ]);
});

it('describes answers without holding the backend to them, unless asked', async () => {
  const responses = {
    200: json({ type: 'object', required: ['n'], properties: { n: { type: 'integer', example: 7 } } }),
  };
  const document = { openapi: '3.0.0', paths: { '/a': { get: { responses } } } };
  expect((await run(document)).tools[0].output_schema).toEqual({ properties: { n: { examples: [7] } } });
  expect((await run(document, {}, { strict_output: true })).tools[0].output_schema.required).toEqual(['n']);
});

it('bounds a manifest when every type leads to every other', async () => {
  const schemas = Object.fromEntries(
    Array.from({ length: 3000 }, (_, n) => [
      `T${n}`,
      { properties: { a: ref(`T${(2 * n + 1) % 3000}`), b: ref(`T${(2 * n + 2) % 3000}`) } },
    ]),
  );
  const { tools, notes } = await run({
    openapi: '3.0.0',
    paths: { '/a': { post: { requestBody: json(ref('T0')) } } },
    components: { schemas },
  });
  expect([stringifyJson(tools).length < 80_000, notes.length]).toEqual([true, 1]);
});

it('gives operations names that are distinct even as aliases and files', async () => {
  const ids = ['a.b', 'a_b', 'A/B', '查询', 'x'.repeat(200), 'x'.repeat(201)];
  const { tools } = await run({
    openapi: '3.0.0',
    paths: Object.fromEntries(ids.map((operationId, n) => [`/${n}`, { get: { operationId } }])),
  });
  expect(tools.map(({ name }) => name.replace(/x{100,}/, 'x…'))).toEqual([
    'crm.a.b',
    'crm.a_b_2',
    'crm.A_B_3',
    'crm.get_3',
    'crm.x…',
    'crm.x…_2',
  ]);
});

it.each([
  ['<html>', 'is no OpenAPI document'],
  ['{"openapi": "3.0.0", "x": "a // b",\n // note\n "paths": {}}', 'api.yaml:2: not valid YAML: JSON has no comments'],
  ['openapi: 3.0.0\npaths: &paths {/a: *paths}', 'its aliases repeat too much'],
  ['swagger: "1.2"', 'is of version 1.2'],
  ['openapi: 3.0.0\npaths:\n\t/a: {}', 'api.yaml:3: not valid YAML'],
  [
    { openapi: '3.0.0', paths: Object.fromEntries(Array.from({ length: 5001 }, (_, n) => [`/${n}`, { get: {} }])) },
    'the limit is 5000',
  ],
])('refuses a document that is of no use (%#)', (document, message) => expect(run(document)).rejects.toThrow(message));

it('imports or skips an operation, whatever nonsense it holds', () => {
  const key = fc.constantFrom(
    ...`$ref type properties items allOf oneOf anyOf enum required nullable pattern minimum exclusiveMinimum format const name in
        schema content style explode application/json multipart/form-data encoding 200 description __proto__`.split(
      /\s+/,
    ),
  );
  const leaf = fc.constantFrom(
    null,
    true,
    1,
    '',
    'object',
    'array',
    'query',
    'path',
    'formData',
    'body',
    'binary',
    '#/x',
    '#/paths',
    '(',
  );
  const { junk } = fc.letrec((tie) => ({
    junk: fc.oneof(
      { maxDepth: 4 },
      leaf,
      fc.array(tie('junk'), { maxLength: 3 }),
      fc.dictionary(key, tie('junk'), { maxKeys: 5 }),
    ),
  }));
  return fc.assert(
    fc.asyncProperty(
      junk,
      junk,
      junk,
      fc.constantFrom({ swagger: '2.0' }, { openapi: '3.1.0' }),
      async (x, y, z, version) => {
        const operation = {
          parameters: [y, { name: 'a', in: 'query', schema: x }],
          requestBody: json(z),
          responses: { 200: json(x) },
        };
        const { tools, skipped } = await run({ ...version, x, paths: { '/{id}': { post: operation } } });
        expect(tools.length + skipped.length).toBe(1);
      },
    ),
    { numRuns: 100 },
  );
});

it.each([
  ['application/json', ['phone', 'boss', 'tag']],
  ['application/merge-patch+json', ['name', 'phone', 'boss', 'tag']],
  ['application/x-www-form-urlencoded', undefined],
])('offers to clear the fields of an update in %s that take a null', async (type, fields) => {
  const nullable = { type: ['string', 'null'] };
  const properties = {
    id: nullable,
    name: { type: 'string' },
    phone: ref('Phone'),
    boss: { oneOf: [{ type: 'null' }, { type: 'integer' }] },
    tag: nullable,
  };
  const requestBody = json({ type: 'object', required: ['id'], properties }, type);
  const schemas = { Phone: { type: 'string', nullable: true } };
  const tool = await toolFor({ requestBody }, { method: 'patch', schemas });
  expect(tool.input_schema.properties.clear_fields?.items.enum).toEqual(fields);
});
