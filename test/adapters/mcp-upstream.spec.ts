import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { answer, startBackend } from '../support/backend.ts';
import { ONE_EXECUTOR } from '../support/examples.ts';
import { startInstallation } from '../support/installation.ts';
import { cli } from '../support/processes.ts';
import { until } from '../support/waiting.ts';
import { scratchFolder, tenantFiles } from '../support/workspace.ts';

const TOKEN = 'the-upstream-token';
let schema = { type: 'object', properties: { id: { type: 'integer' } } };
let onCall;

/** A server of 2025, with sessions, whose answers the tests choose. */
function serveWithSessions({ body, headers }, response, count) {
  if (headers.authorization !== `Bearer ${TOKEN}`) return answer(response, 401);
  const reply = (result, more) => answer(response, 200, { jsonrpc: '2.0', id: body.id, result }, more);
  if (body?.method === 'initialize') {
    const result = {
      protocolVersion: '2025-06-18',
      capabilities: { tools: {} },
      serverInfo: { name: 'old', version: '1' },
    };
    return reply(result, { 'mcp-session-id': `session-${count}`, 'set-cookie': `user=${count}` });
  }
  if (!body || !headers['mcp-session-id']) return answer(response, body ? 400 : 405);
  if (body.id === undefined) return void response.writeHead(202).end();
  if (body.method === 'tools/call') return onCall(reply, response, body);
  reply({
    tools: [
      { name: 'look', inputSchema: schema, annotations: { readOnlyHint: true } },
      { name: 'pay', inputSchema: { type: 'object' } },
    ],
  });
}

/** The SDK's own server of the stateless protocol. */
const stateless = createMcpHandler(() => {
  const server = new McpServer({ name: 'new', version: '1' });
  const config = { inputSchema: z.object({ n: z.number() }), annotations: { readOnlyHint: true } };
  server.registerTool('double', config, ({ n }) => ({
    content: [{ type: 'text', text: JSON.stringify({ n: 2 * n }) }],
  }));
  return server;
});

let upstream, reach, out;
const importFrom = (name, ...more) =>
  cli(['import', 'mcp', `${upstream.url}/${name}`, '--backend', name, '--out', out, '--bearer', TOKEN, ...more]);
const imported = (name) => readFile(join(out, `${name}.yaml`), 'utf8');
const calls = (name = 'old') => upstream.hits(name).filter(({ body }) => body?.method === 'tools/call');

beforeAll(async () => {
  [upstream, out] = await Promise.all([startBackend(), scratchFolder()]);
  upstream.on('old', serveWithSessions);
  upstream.on('new', async ({ method, url, headers, raw }, response) => {
    const reply = await stateless.fetch(new Request(upstream.url + url, { method, headers, body: raw || undefined }));
    answer(response, reply.status, await reply.text(), Object.fromEntries(reply.headers));
  });
  await Promise.all([importFrom('old'), importFrom('new')]);
  const backend = (name) => ({
    type: 'mcp',
    url: `${upstream.url}/${name}`,
    auth: { type: 'bearer', token: { secret: 'token' } },
    breaker: { min_calls: 1e6 },
    execution: { max_response_bytes: 10_000 },
  });
  const roles = { user: { scopes: ['old.read', 'old.write', 'new.read'] } };
  reach = await startInstallation(
    {
      ...tenantFiles({ backends: { old: backend('old'), new: backend('new') }, tools: [], roles }),
      'acme/tools/look.yaml': await imported('old.look'),
      'acme/tools/pay.yaml': (await imported('old.pay')).replace('risk_level: high', 'risk_level: low'),
      'acme/tools/double.yaml': await imported('new.double'),
    },
    { ...ONE_EXECUTOR, secrets: { 'acme/token': TOKEN } },
  );
});
afterAll(() => Promise.all([reach?.stop(), upstream.close(), rm(out, { recursive: true })]));
beforeEach(() => (onCall = (reply) => reply({ content: [] })));

it('speaks the stateless protocol to a server that does', async () => {
  expect((await reach.call('new.double', { n: 21 })).output).toEqual({ n: 42 });
  expect(calls('new')[0].headers['mcp-protocol-version']).toBe('2026-07-28');
});

it('shares no session or cookie between users', async () => {
  for (const user of ['ann', 'bob', 'ann']) await reach.call('old.look', {}, { as: { user, roles: ['user'] } });
  const [ann, bob, again] = calls()
    .slice(-3)
    .map(({ headers }) => headers['mcp-session-id']);
  expect([ann === bob, ann === again]).toEqual([false, true]);
  expect(upstream.hits('old').filter(({ headers }) => headers.cookie)).toEqual([]);
});

it('keeps every digit, both ways', async () => {
  onCall = (_reply, response, { id }) =>
    answer(
      response,
      200,
      `event: message\ndata: {"jsonrpc":"2.0","id":${id},"result":{"content":[],"structuredContent":{"id":8123456789012345677}}}\n\n`,
      {
        'content-type': 'text/event-stream',
      },
    );
  const { text } = await reach.post('{"tool": "old.look", "arguments": {"id": 8123456789012345679}}');
  expect(calls().at(-1).raw).toContain('"id":8123456789012345679');
  expect(text).toContain('"output":{"id":8123456789012345677}');
});

const rpcError =
  (code) =>
  (_reply, response, { id }) =>
    answer(response, 200, { jsonrpc: '2.0', id, error: { code, message: 'raw words' } });

it.each([
  ['isError', 'unknown', (reply) => reply({ isError: true, content: [{ type: 'text', text: 'raw words' }] })],
  ['invalid parameters', 'failed', rpcError(-32602)],
  ['an internal error', 'unknown', rpcError(-32603)],
  ['a redirect', 'unknown', (_reply, response) => answer(response, 307, {}, { location: '/old' })],
  ['an ended session', 'failed', (_reply, response) => answer(response, 404)],
  [
    'a broken stream',
    'unknown',
    (_reply, response) =>
      void response.writeHead(200, { 'content-type': 'text/event-stream' }).write(':\n\n', () => response.destroy()),
  ],
])('sends a write once, and after %s it is %s', async (_case, status, route) => {
  onCall = route;
  const before = calls().length;
  const result = await reach.call('old.pay');
  expect([result.status, calls().length - before]).toEqual([status, 1]);
  expect(result.error.type).not.toBe('timeout');
  expect(JSON.stringify(result)).not.toContain('raw words');
});

it('holds an answer to the size limit, and hides the token in it', async () => {
  onCall = (reply) => reply({ content: [{ type: 'text', text: 'x'.repeat(20_000) }] });
  expect((await reach.call('old.look')).error.message).toContain('too large');
  onCall = (reply) => reply({ content: [{ type: 'text', text: `You sent ${TOKEN}` }] });
  expect((await reach.call('old.look')).output).toBe('You sent [secret]');
});

it('reports a changed schema, and adopts it only when told to', async () => {
  const pinned = await imported('old.look');
  schema = { type: 'object', properties: { id: { type: 'string' } } };
  const { error } = await until('the change to be seen', async () => {
    const result = await reach.call('old.look', {}, { as: { user: crypto.randomUUID(), roles: ['user'] } });
    return result.status === 'rejected' && result;
  });
  expect(error).toMatchObject({
    retryable: false,
    message: expect.stringContaining('has changed the schema of old.look'),
  });
  expect((await reach.call('old.pay')).status).toBe('succeeded');
  expect(await reach.cli('doctor', 'old.look', '--tenant', 'acme')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('has changed the schema'),
  });

  expect(await importFrom('old')).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/changed upstream .*old\.look\.yaml/),
  });
  expect(await imported('old.look')).toBe(pinned);
  expect((await importFrom('old', '--update')).code).toBe(0);
  expect(await imported('old.look')).toContain('type: string');
});
