import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { decide, SUPERVISOR } from '../support/approvals.ts';
import { answer, closedPort, startBackend } from '../support/backend.ts';
import { deskFiles, shelfTools } from '../support/desk.ts';
import { startInstallation } from '../support/installation.ts';
import { cli, REACH } from '../support/processes.ts';
import { until } from '../support/waiting.ts';
import { readTool, writeTool } from '../support/workspace.ts';

const ISSUER = 'https://id.globex.example';
const PIXEL = { type: 'image', data: 'iVBORw0KGgo=', mimeType: 'image/png' };
const REVISIONS = { '2025-11-25': 'legacy', '2026-07-28': { pin: '2026-07-28' } };
const RETURN_FLOW = {
  name: 'order.return',
  version: '1.0.0',
  description: 'Use to take a parcel in.',
  category: 'write',
  auth_scopes: ['use'],
  input_schema: { type: 'object' },
  steps: {
    reserve: { tool: 'reserve' },
    refund: { after: ['reserve'], tool: 'refund.create', arguments: { cents: '88' } },
  },
};

let backend, reach;
const clients = [];
beforeAll(async () => {
  backend = await startBackend();
  const tools = [
    ...['slow', 'late', 'left', 'reserve', 'pay', 'lost'].map((name) => writeTool(name)),
    ...['chart', 'big', 'long'].map((name) => readTool(name)),
    readTool('secret', { auth_scopes: ['reach.approve'] }),
  ];
  reach = await startInstallation({
    ...deskFiles(backend.url, { tools }),
    'acme/flows/return.yaml': RETURN_FLOW,
    ...deskFiles(backend.url, {
      tenant: 'globex',
      tools: [...shelfTools(60), readTool('pinned')],
      search: { pinned: ['pinned'] },
      issuers: [{ issuer: ISSUER, jwks_url: `${backend.url}/keys` }],
    }),
  });
});
afterAll(async () => {
  await Promise.all(clients.map((client) => client.close()));
  await Promise.all([reach?.stop(), backend.close()]);
});

async function connect({ as = {}, mode = 'auto', transport } = {}) {
  const client = new Client({ name: 'test', version: '1' }, { versionNegotiation: { mode } });
  const requestInit = { headers: { authorization: `Bearer ${await reach.token(as)}` } };
  await client.connect(transport ?? new StreamableHTTPClientTransport(new URL(`${reach.url}/mcp`), { requestInit }));
  clients.push(client);
  const send = (name, args = {}, _meta) => client.callTool({ name, arguments: args, _meta });
  /** On a busy machine any call may still be running when its answer is due. */
  const follow = async (result, through = ['running']) => {
    const { status, request_id } = result.structuredContent;
    return through.includes(status) ? follow(await send('reach_get_result', { request_id }), through) : result;
  };
  return { client, send, follow, call: async (...call) => follow(await send(...call)) };
}

const rpc = (method, params) => JSON.stringify({ jsonrpc: '2.0', id: 1, method, params });
const post = async (body, headers = {}, path = '/mcp') =>
  fetch(reach.url + path, {
    method: 'POST',
    body,
    headers: {
      authorization: `Bearer ${await reach.token()}`,
      accept: 'application/json, text/event-stream',
      'content-type': 'application/json',
      ...headers,
    },
  });

const bridgeArgs = () => ['mcp', '--tenant', 'acme', '--agent', 'helpdesk', '--data', reach.data];
const overStdio = () =>
  new StdioClientTransport({ command: process.execPath, args: [REACH, ...bridgeArgs(), '--url', reach.url] });

describe.each(Object.entries(REVISIONS))('the official client, speaking %s', (revision, mode) => {
  it.each(['HTTP', 'reach mcp'])('lists, searches, calls and sees an approval through over %s', async (way) => {
    const { client, call, follow } = await connect({ mode, transport: way === 'HTTP' ? undefined : overStdio() });
    expect(client.getNegotiatedProtocolVersion()).toBe(revision);
    expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(
      expect.arrayContaining(['order_get', 'refund_create']),
    );
    const found = await call('reach_search_tools', { query: 'pay the customer back' });
    expect(found.structuredContent.output.tools[0].name).toBe('refund.create');
    expect(await call('order_get', { id: 1 })).toMatchObject({
      isError: false,
      structuredContent: { output: { ok: true } },
    });

    const cents = backend.hits('refund.create').length + 1;
    const held = await call('refund_create', { cents });
    expect(held).toMatchObject({ isError: false, structuredContent: { status: 'awaiting_approval' } });
    expect(held.content[0].text).toMatch(/Do not send it again.*reach_get_result/);
    const resent = await call('refund_create', { cents });
    expect(resent.structuredContent.approval_id).toBe(held.structuredContent.approval_id);

    await decide(reach, held.structuredContent);
    for (const pending of [held, resent]) {
      expect((await follow(pending, ['running', 'awaiting_approval'])).structuredContent.status).toBe('succeeded');
    }
    expect(backend.hits('refund.create')).toHaveLength(cents);
  });
});

it('lists only what the caller may use, and says what changes things', async () => {
  const annotations = async (as) =>
    Object.fromEntries(
      (await (await connect({ as })).client.listTools()).tools.map((tool) => [tool.name, tool.annotations]),
    );
  const own = await annotations({});
  expect(own.order_get).toMatchObject({ readOnlyHint: true, destructiveHint: false });
  expect(own.refund_create).toMatchObject({ readOnlyHint: false, destructiveHint: true, idempotentHint: false });
  expect(own).not.toHaveProperty('secret');
  const approvers = await annotations(SUPERVISOR);
  expect(['secret' in approvers, 'order_get' in approvers]).toEqual([true, false]);
});

it('lists search, describe, call and the pinned tools of a large catalog', async () => {
  const { client, call } = await connect({ as: { tenant: 'globex' } });
  const names = (await client.listTools()).tools.map(({ name }) => name);
  expect(names.sort()).toEqual([
    'pinned',
    ...['call_tool', 'describe_tool', 'get_page', 'get_result', 'search_tools'].map((name) => `reach_${name}`),
  ]);
  const described = await call('reach_describe_tool', { name: 'order.get' });
  expect(described.structuredContent.output.input_schema.required).toEqual(['id']);
  expect((await call('reach_call_tool', { name: 'shelf7.count', arguments: '{"n": 1}' })).isError).toBe(false);
  expect(backend.hits('shelf7.count')).toMatchObject([{ url: '/shelf7.count?n=1' }]);
  expect(await call('reach_call_tool', { name: 'shelf7.cont' })).toMatchObject({
    isError: true,
    structuredContent: { error: { type: 'unknown_tool' } },
  });
});

it('answers while a write runs, with progress, and joins a resend to it', async () => {
  const { client, send, follow } = await connect();
  const release = backend.hold('slow');
  const progress = [];
  const first = await client.callTool({ name: 'slow', arguments: {} }, { onprogress: (one) => progress.push(one) });
  expect(first).toMatchObject({ isError: false, structuredContent: { status: 'running' } });
  expect(progress[0]).toMatchObject({ message: 'running' });
  await backend.received('slow');
  const second = await send('slow');
  release();
  const results = await Promise.all([first, second].map((pending) => follow(pending)));
  expect(results.map(({ structuredContent }) => structuredContent.status)).toEqual(['succeeded', 'succeeded']);
  expect(backend.hits('slow')).toHaveLength(1);
});

describe('a write that has ended since it was answered as pending', () => {
  it('is replayed to a resend, and is a new write once its result has been fetched', async () => {
    const { send, call } = await connect();
    const release = backend.hold('late');
    const first = (await send('late')).structuredContent;
    expect(first.status).toBe('running');
    await backend.received('late');
    release();
    await reach.result(first.request_id);

    const resent = (await call('late')).structuredContent;
    expect(resent).toMatchObject({ status: 'succeeded', replayed: true });
    expect(backend.hits('late')).toHaveLength(1);

    await call('reach_get_result', { request_id: resent.request_id });
    expect((await call('late')).structuredContent).not.toHaveProperty('replayed');
    expect(backend.hits('late')).toHaveLength(2);
  });

  it('is not put to an approver again', async () => {
    const { call } = await connect();
    const before = backend.hits('refund.create').length;
    const held = (await call('refund_create', { cents: 77 })).structuredContent;
    await decide(reach, held);
    await until('the refund', async () => (await reach.result(held.request_id)).status === 'succeeded');
    const resent = await call('refund_create', { cents: 77 });
    expect(resent.structuredContent).toMatchObject({ status: 'succeeded', replayed: true });
    expect(backend.hits('refund.create')).toHaveLength(before + 1);
  });
});

it.each(Object.entries(REVISIONS))(
  'replays a write that a client of %s gave up on before its answer',
  async (revision, mode) => {
    const { client, call } = await connect({ mode });
    const write = { name: 'left', arguments: { revision }, _meta: { 'agent-reach/session': revision } };
    const hits = () => backend.hits('left').filter(({ body }) => body.revision === revision);
    const release = backend.hold('left');
    const patience = new AbortController();
    const first = client.callTool(write, { signal: patience.signal }).catch(() => {});
    await until('the write', () => hits().length);
    patience.abort();
    await first;
    // A round trip through every service, which the news of the client's leaving began before.
    await call('order_get', { id: 1 });
    release();
    await until('its end', async () => {
      const { body } = await reach.http('GET', '/v1/audit?tool=left&status=succeeded', { as: { operator: true } });
      return JSON.stringify(body).includes(revision);
    });
    expect((await call('left', write.arguments, write._meta)).structuredContent).toMatchObject({
      status: 'succeeded',
      replayed: true,
    });
    expect(hits()).toHaveLength(1);
  },
);

it('repeats no step of a flow that is sent again, until its result has been fetched', async () => {
  const { call } = await connect();
  const send = async () => (await call('order_return')).structuredContent;
  const held = await send();
  const { request_id } = held;
  expect(await send()).toMatchObject({ request_id, status: 'awaiting_approval', approval_id: held.approval_id });
  await decide(reach, held);
  await until('the flow', async () => (await reach.result(request_id)).status === 'succeeded');
  expect(await send()).toMatchObject({ request_id, status: 'succeeded', replayed: true });
  expect(backend.hits('reserve')).toHaveLength(1);

  await call('reach_get_result', { request_id });
  expect((await send()).status).toBe('awaiting_approval');
  expect(backend.hits('reserve')).toHaveLength(2);
});

it("takes the caller's own id, session and key from _meta", async () => {
  const { call, send } = await connect();
  const _meta = { 'agent-reach/id': 'own-1', 'agent-reach/session': 's-1', 'agent-reach/idempotency_key': 'k' };
  await call('pay', {}, _meta);
  expect(await reach.result('own-1')).toMatchObject({ session: 's-1', status: 'succeeded' });
  expect((await call('pay', {}, { 'agent-reach/idempotency_key': 'k' })).structuredContent.replayed).toBe(true);
  await expect(send('pay', { other: 1 }, _meta)).rejects.toThrow('already used');
  await expect(send('pay', {}, { 'agent-reach/session': '' })).rejects.toThrow('session');
  expect(backend.hits('pay')).toHaveLength(1);
});

it('gives the model its mistakes to read, and tells it not to repeat an unknown write', async () => {
  const { call } = await connect();
  expect(await call('order_get', { id: 'one' })).toMatchObject({
    isError: true,
    structuredContent: { error: { details: [{ path: '/id', expected: 'integer' }] } },
  });
  await expect(call('order_gte')).rejects.toMatchObject({
    code: -32_602,
    message: expect.stringContaining('order.get'),
  });
  backend.on('lost', (_, response) => answer(response, 500));
  const lost = await call('lost');
  expect(lost).toMatchObject({ isError: true, structuredContent: { status: 'unknown' } });
  const { advice, request_id } = lost.structuredContent;
  expect(advice).toContain('Do not send it again');
  const body = { agent: 'helpdesk', request_id, status: 'succeeded' };
  await reach.http('POST', '/v1/resolutions', { as: { operator: true }, body });
  expect(await call('reach_get_result', { request_id })).toMatchObject({
    isError: false,
    structuredContent: { by: 'operator' },
  });
});

it('passes images on as content, and says how to page what is too large', async () => {
  const { call } = await connect();
  backend.on('chart', () => ({ content: [PIXEL] }));
  expect((await call('chart')).content).toEqual([
    PIXEL,
    { type: 'text', text: expect.not.stringContaining(PIXEL.data) },
  ]);

  backend.on('big', () => ({ rows: Array.from({ length: 3000 }, (_, n) => `row number ${n}`) }));
  const big = await call('big');
  expect(big.content[0].text.length).toBeLessThan(17_500);
  const { request_id, omitted } = big.structuredContent;
  expect((await call('reach_get_page', omitted[0].page)).content[0].text).toContain('row number');
  const again = (await call('reach_get_result', { request_id })).structuredContent;
  expect([again.request_id, again.output.rows[0], again.omitted.at(-1)]).toEqual([
    request_id,
    'row number 0',
    omitted[0],
  ]);
});

it('keeps every digit, both ways, through reach mcp', async () => {
  backend.on('long', (_, response) => answer(response, 200, '{"id":8123456789012345677}'));
  const input = rpc('tools/call', {
    name: 'long',
    arguments: { id: 0 },
    _meta: { 'agent-reach/id': 'digits' },
  }).replace(':0', ':8123456789012345679');
  const stdout = await until('a result', async () => {
    const { stdout } = await cli([...bridgeArgs(), '--url', reach.url], { input });
    return stdout.includes('succeeded') && stdout;
  });
  expect(stdout).toContain('"output":{"id":8123456789012345677}');
  expect(backend.hits('long')).toMatchObject([{ url: '/long?id=8123456789012345679' }]);
});

it('answers through reach mcp even when the line is broken or the gateway is away', async () => {
  const url = `http://127.0.0.1:${await closedPort()}`;
  const { code, stdout } = await cli([...bridgeArgs(), '--url', url], { input: `{oops\r\n\r\n${rpc('ping')}\r\n` });
  expect([
    code,
    ...stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line)),
  ]).toMatchObject([
    0,
    { id: null, error: { code: -32_700 } },
    { id: 1, error: { message: expect.stringContaining('Is it running?') } },
  ]);
});

it("sends a client without a token to its own tenant's issuer", async () => {
  const metadataOf = async (path) => {
    const refusal = await post(rpc('ping'), { authorization: '' }, path);
    expect(refusal.status).toBe(401);
    return (await fetch(/resource_metadata="(.*?)"/.exec(refusal.headers.get('www-authenticate'))[1])).json();
  };
  expect(await metadataOf('/mcp/globex')).toMatchObject({
    resource: `${reach.url}/mcp/globex`,
    authorization_servers: [ISSUER],
  });
  expect(await metadataOf('/mcp')).not.toHaveProperty('authorization_servers');
  expect((await post(rpc('ping'), {}, '/mcp/acme')).status).toBe(200);
  expect((await post(rpc('ping'), {}, '/mcp/globex')).status).toBe(401);
});

it('refuses pages of other origins, broken JSON and a stream', async () => {
  const statusFrom = async (origin) => (await post(rpc('ping'), { origin })).status;
  const origins = ['https://other.example', 'null', 'http://localhost.other.example', 'http://localhost:6274'];
  expect(await Promise.all(origins.map(statusFrom))).toEqual([403, 403, 403, 200]);
  expect(await (await post('{"jsonrpc"')).json()).toMatchObject({ error: { code: -32_700 } });
  expect((await reach.http('GET', '/mcp')).status).toBe(405);
});
