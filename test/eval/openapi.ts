// Imports OpenAPI documents, calls their operations through `reach dev`, and compares what a loopback server receives
// with what each document describes. The expectations are worked out here, from the document and not by the importer.
//   node test/eval/openapi.ts [--sample N] DOCUMENT...
import { load } from 'js-yaml';
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { parseArgs } from 'node:util';
import { sample } from 'openapi-sampler';
import { startInstallation } from '../support/installation.ts';
import { cli } from '../support/processes.ts';
import { httpBackend, scratchFolder, tenantFiles } from '../support/workspace.ts';

const METHODS = ['get', 'put', 'post', 'delete', 'patch', 'head', 'options'];
const SEPARATORS = { csv: ',', ssv: ' ', pipes: '|', tsv: '\t', form: ',', spaceDelimited: ' ', pipeDelimited: '|' };
const text = (value) => (typeof value === 'string' ? value : JSON.stringify(value));

/** A null for an optional argument means that it is absent. */
const withoutNulls = (value) =>
  JSON.parse(JSON.stringify(value ?? ''), (key, item) => (item === null && key ? undefined : item));

/** The sampler can't follow every pattern, and most that it fails at are for numeric ids. */
const withExamples = (document) =>
  JSON.parse(JSON.stringify(document), (_key, node) =>
    typeof node?.pattern === 'string' && /^\^[^a-z]*\|[^a-z]*\$$/.test(node.pattern) ? { example: '1', ...node } : node,
  );

function operationsOf(document) {
  const resolve = (node) =>
    node?.$ref
      ? resolve(
          node.$ref
            .split('/')
            .slice(1)
            .reduce((at, key) => at[decodeURIComponent(key).replaceAll('~1', '/')], document),
        )
      : node;
  const example = (schema, skipNonRequired) =>
    withoutNulls(
      sample(schema ?? {}, { quiet: true, skipReadOnly: true, enablePatterns: true, skipNonRequired }, document),
    );
  return Object.entries(document.paths).flatMap(([path, item]) =>
    Object.entries(resolve(item))
      .filter(([method]) => METHODS.includes(method))
      .map(([method, operation]) => {
        const parameters = [...(item.parameters ?? []), ...(operation.parameters ?? [])].map(resolve);
        const whole = parameters.find((one) => one.in === 'body');
        const content = resolve(operation.requestBody)?.content ?? (whole && { '*/*': whole });
        const consumes = operation.consumes ?? document.consumes ?? [];
        return {
          method: method.toUpperCase(),
          path,
          parameters,
          content,
          consumes,
          example,
          isSwagger: 'swagger' in document,
        };
      }),
  );
}

function expectedPairs(
  { name, style = 'form', explode = style === 'form', collectionFormat, content },
  value,
  isSwagger,
) {
  if (content || typeof value !== 'object') return [[name, text(value)]];
  if (style === 'deepObject')
    return Object.entries(value).flatMap(([key, item]) => expectedPairs({ name: `${name}[${key}]`, style }, item));
  const format = isSwagger ? (collectionFormat ?? 'csv') : explode ? 'multi' : style;
  if (format !== 'multi')
    return [[name, (Array.isArray(value) ? value : Object.entries(value).flat()).map(text).join(SEPARATORS[format])]];
  return Array.isArray(value)
    ? value.map((item) => [name, text(item)])
    : Object.entries(value).map(([key, item]) => [key, text(item)]);
}

/** RFC 6570's expansion of one variable. */
function expansion({ name, style, explode }, value, encode) {
  const [first, separator, named] = { label: ['.', '.', ''], matrix: [';', ';', `${name}=`] }[style] ?? ['', ',', ''];
  const isMap = typeof value === 'object' && !Array.isArray(value);
  const items = (isMap ? Object.entries(value) : [value].flat().map((item) => [item])).map((parts) =>
    parts.map(text).map((part) => encode(part)),
  );
  if (!explode) return first + named + items.flat().join();
  return first + items.map((parts) => (isMap ? parts.join('=') : named + parts[0])).join(separator);
}

/** Arguments from the document's examples, and the request that they should make. The manifest gives only names. */
function planCall(operation, { http }, minimal: boolean) {
  const [args, fields] = [{}, {}];
  const expected = {
    path: operation.path.split(/[#?]/)[0],
    query: Object.entries(http.query ?? {}),
    headers: {},
    cookies: [],
    fields: [],
  };
  for (const parameter of new Map(operation.parameters.map((one) => [`${one.in} ${one.name}`, one])).values()) {
    const { name, in: place, required, ...inline } = parameter;
    if (place === 'body' || (minimal && !required && place !== 'path')) continue;
    const value =
      parameter.type === 'file'
        ? 'file'
        : operation.example(parameter.schema ?? Object.values(parameter.content ?? {})[0]?.schema ?? inline, minimal);
    const pairs = expectedPairs(parameter, value, operation.isSwagger);
    if (place === 'formData') {
      fields[name] = value;
      expected.fields.push(...pairs);
      continue;
    }
    const argument = Object.entries(http.parameters ?? {}).find(
      ([key, one]) => one.in === place && (one.name ?? key) === name,
    )?.[0];
    if (!argument) {
      assert.match(
        name,
        /^(accept|authorization|content-\w+|idempotency-key|host)$|key|token/i,
        `no argument for ${name}`,
      );
      continue;
    }
    args[argument] = value;
    if (place === 'path')
      expected.path = expected.path.replaceAll(`{${name}}`, expansion(parameter, value, encodeURIComponent));
    else if (place === 'header') expected.headers[name.toLowerCase()] = expansion(parameter, value, String);
    else expected[place === 'query' ? 'query' : 'cookies'].push(...pairs);
  }

  const media = operation.content && (operation.content[http.body?.type] ?? Object.values(operation.content)[0]);
  let body = media
    ? operation.example(media.schema, minimal)
    : operation.parameters.some((one) => one.in === 'formData')
      ? fields
      : undefined;
  if (media && !/json|form/.test(http.body.type)) body = 'the body';
  if (http.body?.argument) args[http.body.argument] = body;
  else Object.assign(args, body);
  return { args, expected: { ...expected, body, media } };
}

async function compare(operation, expected, hit) {
  const url = new URL(hit.url, 'http://backend');
  const sorted = (pairs) => [...pairs].map((pair) => pair.join('=')).sort();
  assert.equal(hit.method, operation.method);
  assert.equal(hit.url.split('?')[0], `/base${expected.path}`);
  assert.deepEqual(sorted(url.searchParams), sorted(expected.query));
  for (const [name, value] of Object.entries(expected.headers)) assert.equal(hit.headers[name], value.trim());
  for (const [name, value] of expected.cookies)
    assert.ok(hit.headers.cookie.includes(`${name}=${encodeURIComponent(value)}`));
  const type = hit.headers['content-type'];
  if (expected.body === undefined) return assert.deepEqual([type, hit.body.length], [undefined, 0]);

  const listed = operation.isSwagger ? operation.consumes : Object.keys(operation.content);
  assert.ok(
    !listed.length || listed.some((one) => one.includes('*') || one.split(';')[0] === type.split(';')[0]),
    `sent as ${type}`,
  );
  if (type.includes('json')) return assert.deepEqual(JSON.parse(hit.body), expected.body);
  if (!type.includes('form')) return assert.equal(hit.body.toString(), expected.body);
  const form = await new Response(hit.body, { headers: { 'content-type': type } }).formData();
  const received = await Promise.all([...form].map(async ([name, value]) => [name, await new Response(value).text()]));
  const fromBody = ([name, value]) => {
    const encoding = expected.media.encoding?.[name] ?? {};
    if (encoding.style ?? encoding.explode !== undefined) return expectedPairs({ name, ...encoding }, value);
    return (encoding.contentType?.includes('json') ? [JSON.stringify(value)] : [value].flat()).map((item) => [
      name,
      text(item),
    ]);
  };
  assert.deepEqual(
    sorted(received),
    sorted(expected.media ? Object.entries(expected.body).flatMap(fromBody) : expected.fields),
  );
}

async function evaluate(file: string, sampleSize: number, url: string, hits: unknown[]): Promise<boolean> {
  const source = readFileSync(file, 'utf8');
  const operations = operationsOf(withExamples(file.endsWith('.json') ? JSON.parse(source) : load(source)));
  const folder = await scratchFolder();
  const scopes = ['--read-scope', 'use', '--write-scope', 'use'];
  const { stdout, stderr } = await cli(['import', 'openapi', file, '--backend', 'main', '--out', folder, ...scopes]);
  const tools = readdirSync(folder).map((name) => ({
    ...load(readFileSync(join(folder, name), 'utf8')),
    risk_level: 'low',
  }));
  rmSync(folder, { recursive: true });
  if (!tools.length) throw new Error(stdout + stderr);
  const shape = (method, path) => `${method} ${path.split(/[#?]/)[0].replace(/\{.*?\}/g, '{}')}`;
  const byShape = Map.groupBy(tools, ({ http }) => shape(http.method, http.path));

  // Starting runs all of `reach check`.
  const backends = { main: httpBackend(`${url}/base`, { health: { enabled: false } }) };
  const reach = await startInstallation({
    ...tenantFiles({ tools: [], backends }),
    'acme/tools/imported.json': JSON.stringify(tools),
  });
  const tally = { matched: 0, refused: 0, wrong: 0 };
  const step = Math.max(1, operations.length / sampleSize);
  try {
    for (let index = 0; index < operations.length; index += step) {
      const operation = operations[Math.floor(index)];
      const label = `${operation.method} ${operation.path}`;
      // A document's own examples don't always fit its schemas, so the required parts alone get a second try.
      let verdict = ['refused', 'it was not imported'];
      for (const [tool, minimal] of [false, true].flatMap((one) =>
        (byShape.get(shape(operation.method, operation.path)) ?? []).map((each) => [each, one]),
      )) {
        try {
          const { args, expected } = planCall(operation, tool, minimal);
          hits.length = 0;
          const { body } = await reach.post({ id: crypto.randomUUID(), tool: tool.name, arguments: args });
          if (!hits.length) {
            if (verdict[0] === 'refused') verdict = ['refused', body.error?.message];
            continue;
          }
          await compare(operation, expected, hits[0]);
          verdict = ['matched'];
          break;
        } catch (error) {
          verdict = ['wrong', error.message];
          if (byShape.get(shape(operation.method, operation.path)).length === 1) break;
        }
      }
      tally[verdict[0]]++;
      if (verdict[1]) console.log(`  ${verdict[0]} ${label}: ${verdict[1].replace(/\s+/g, ' ').slice(0, 300)}`);
    }
  } finally {
    await reach.stop();
  }
  console.log(`${file}: imported ${tools.length} of ${operations.length}; requests:`, tally);
  return tools.length >= 0.98 * operations.length && !tally.wrong && tally.refused <= 0.05 * tally.matched;
}

const { values, positionals: files } = parseArgs({
  allowPositionals: true,
  options: { sample: { type: 'string', default: '5000' } },
});
if (!files.length) throw new Error('Give the paths of one or more OpenAPI documents.');
const hits = [];
const server = createServer((request, response) => {
  void buffer(request).then((body) => {
    hits.push({ method: request.method, url: request.url, headers: request.headers, body });
    response.writeHead(200, { 'content-type': 'application/json' }).end('{}');
  });
});
await once(server.listen(0, '127.0.0.1'), 'listening');
for (const file of files) {
  if (!(await evaluate(file, Number(values.sample), `http://127.0.0.1:${server.address().port}`, hits)))
    process.exitCode = 1;
}
await server[Symbol.asyncDispose]();
