import { hash } from 'node:crypto';
import { answer, startBackend } from '../support/backend.ts';
import { startInstallation } from '../support/installation.ts';
import { times } from '../support/waiting.ts';
import { httpBackend, readTool, takes, tenantFiles, writeTool } from '../support/workspace.ts';

const LONG_NAME = `reports.${'quarterly_'.repeat(6)}go`;
const ORDER_ID = { order_id: { type: 'string', pattern: '^A-[0-9]{6}$' } };
const STAGE = { stage: { type: 'string', enum: ['paid', 'packed', 'shipped', 'returned'] } };

let backend, reach;
beforeAll(async () => {
  backend = await startBackend();
  backend.on('orders', ({ method }) =>
    method === 'GET' ? { status: 'paid', cost_price: 7, lines: [{ sku: 'x', cost: 3 }] } : { done: true },
  );
  const backends = { main: httpBackend(backend.url) };
  const typed = { output_schema: { type: 'object', properties: { total: { type: 'number' } }, required: ['total'] } };
  reach = await startInstallation({
    ...tenantFiles({
      backends,
      roles: { finance: { scopes: ['use', 'cost'] }, guest: { scopes: ['nothing'] } },
      agents: {
        accounting: { roles: ['finance'] },
        visitor: { roles: ['guest'] },
        console: { roles: ['user'], require_user: true },
        chatty: { roles: ['user'], limits: { calls_per_minute: 2 } },
        careful: { roles: ['user'] },
      },
      tools: [
        readTool('order.get', {
          ...takes(ORDER_ID),
          mask: { '/cost_price': 'cost', '/lines/*/cost': 'cost' },
          http: { method: 'GET', path: '/orders/{order_id}' },
        }),
        writeTool('order.set_stage', {
          ...takes({ ...ORDER_ID, ...STAGE, note: { type: 'string' } }, ['order_id', 'stage']),
          inject: { operator: 'caller.agent' },
          http: { method: 'POST', path: '/orders/{order_id}/stage' },
        }),
        readTool('file', {
          ...takes({ name: { type: 'string' } }),
          http: { method: 'GET', path: '/file/{name}/content' },
        }),
        readTool('mine', { inject: { owner: 'caller.user' } }),
        readTool('search'),
        readTool(LONG_NAME),
        writeTool('echo', takes({ id: { type: 'integer', minimum: 1 }, text: { type: 'string' } }, [])),
        writeTool('refund', { risk_level: undefined }),
        writeTool('purge', { batch: true }),
        writeTool('credit', { risk_level: 'medium' }),
        readTool('total', typed),
        writeTool('pay', typed),
        readTool('sized', { execution: { max_response_bytes: 10e6 } }),
      ],
    }),
    ...tenantFiles({ tenant: 'globex', backends, tools: [readTool('stock')], quotas: { calls_per_day: 5 } }),
  });
});
afterAll(() => Promise.all([reach?.stop(), backend.close()]));

describe('a call', () => {
  it('reaches its backend and comes back as a result', async () => {
    const result = await reach.call(
      'order.get',
      { order_id: 'A-000017' },
      { id: '7c1d', session: 's-12', as: { agent: 'accounting' } },
    );
    expect(result).toEqual({
      request_id: '7c1d',
      agent: 'accounting',
      session: 's-12',
      tool: 'order.get',
      status: 'succeeded',
      replayed: false,
      output: { status: 'paid', cost_price: 7, lines: [{ sku: 'x', cost: 3 }] },
      trace_id: expect.stringMatching(/^[0-9a-f]{32}$/),
    });
    expect(backend.hits('orders').at(-1)).toMatchObject({ method: 'GET', url: '/orders/A-000017' });
  });

  it('is taken as models make it: by alias, with a JSON string, and null for what is left out', async () => {
    const result = await reach.call('order_set_stage', '{"order_id": "A-000001", "stage": "paid", "note": null}');
    expect(result).toMatchObject({ status: 'succeeded', tool: 'order.set_stage' });
    expect(backend.hits('orders').at(-1).body).toEqual({ stage: 'paid', operator: 'helpdesk' });
  });

  it('finds a tool with a long name by its alias of 64 characters', async () => {
    const alias = `${LONG_NAME.replace('.', '_').slice(0, 55)}_${hash('sha256', LONG_NAME).slice(0, 8)}`;
    expect([LONG_NAME.length, alias.length]).toEqual([70, 64]);
    expect(await reach.call(alias)).toMatchObject({ status: 'succeeded', tool: LONG_NAME });
  });

  it("keeps a caller's text as text in the query and the path", async () => {
    await reach.call('search', { q: 'a&b=c #d', tags: ['x', 'y'] });
    const query = new URL(backend.hits('search').at(-1).url, backend.url).searchParams;
    expect([...query]).toEqual([
      ['q', 'a&b=c #d'],
      ['tags', 'x'],
      ['tags', 'y'],
    ]);
    await reach.call('file', { name: 'a/b?c#d %2e%2e 订单' });
    expect(backend.hits('file').at(-1).url).toBe('/file/a%2Fb%3Fc%23d%20%252e%252e%20%E8%AE%A2%E5%8D%95/content');
  });

  it('keeps every digit of a large integer, both ways', async () => {
    backend.on('echo', ({ raw }) => raw);
    const { request_id: id } = await reach.call('echo', '{"id": 8123456789012345679}');
    expect(backend.hits('echo').at(-1).raw).toBe('{"id":8123456789012345679}');
    expect((await reach.http('GET', `/v1/requests/${id}`)).text).toContain('"output":{"id":8123456789012345679}');
  });

  it('carries NUL and half a surrogate pair through the ledger', async () => {
    backend.on('echo', ({ raw }) => raw);
    expect(await reach.call('echo', { text: 'a\u0000b\ud800' })).toMatchObject({
      status: 'succeeded',
      output: { text: 'a\u0000b\ud800' },
    });
  });
});

describe('the router', () => {
  it('names each bad field', async () => {
    const { status, error } = await reach.call('order.set_stage', { stage: 'on its way', amount: 5 });
    expect({ status, ...error }).toMatchObject({
      status: 'rejected',
      type: 'invalid_arguments',
      dimension: 'tool',
      retryable: false,
    });
    expect(error.details).toEqual([
      { path: '/order_id', expected: 'a value: it is required' },
      { path: '/amount', expected: 'no such field; the fields are: order_id, stage, note' },
      { path: '/stage', expected: 'one of paid, packed, shipped, returned', received: 'on its way' },
    ]);
  });

  it.each(['{"order_id": ', '[1]', 7])('refuses %j as arguments', async (args) => {
    expect((await reach.call('search', args)).error).toMatchObject({
      type: 'invalid_arguments',
      details: [{ path: '' }],
    });
  });

  it.each(['..', '../', '.', '', 'a/../b', '..\\x', '..;', 'a\u0000'])('refuses %j in a path', async (name) => {
    const before = backend.hits('file').length;
    expect(await reach.call('file', { name })).toMatchObject({
      status: 'rejected',
      error: { type: 'invalid_arguments', details: [{ path: '/name' }] },
    });
    expect(backend.hits('file')).toHaveLength(before);
  });

  it('suggests a tool only to a caller who may use it', async () => {
    expect((await reach.call('order.gte')).error).toMatchObject({
      type: 'unknown_tool',
      message: expect.stringContaining('"order.get"'),
    });
    expect((await reach.call('order.gte', {}, { as: { agent: 'visitor' } })).error.message).not.toContain('order.get');
  });

  it("does not know another tenant's tool", async () => {
    expect((await reach.call('stock')).error.type).toBe('unknown_tool');
  });
});

describe('permission', () => {
  const order = { order_id: 'A-000002' };

  it.each([
    ['an agent without the scope', { agent: 'visitor' }],
    ['an agent that the tenant does not have', { agent: 'constructor' }],
    ['an agent that must act for a user, alone', { agent: 'console' }],
    ['a user without the scope', { user: 'u-1', roles: ['guest'] }],
    ['a user without roles', { user: 'u-1' }],
    ['a user whose agent lacks the scope', { agent: 'visitor', user: 'u-1', roles: ['finance'] }],
    ['an operator', { operator: true }],
  ])('refuses %s', async (_, as) => {
    expect(await reach.call('order.get', order, { as })).toMatchObject({
      status: 'rejected',
      error: { type: 'forbidden', dimension: 'permission' },
    });
    expect(backend.hits('orders').map(({ url }) => url)).not.toContain('/orders/A-000002');
  });

  it('does not describe a tool to a caller who may not use it', async () => {
    const { error } = await reach.call('order.set_stage', { stage: '?' }, { as: { agent: 'visitor' } });
    expect([error.type, error.details]).toEqual(['forbidden', undefined]);
  });

  it('masks what the agent or its user may not see, and says so', async () => {
    for (const as of [{}, { agent: 'accounting', user: 'u-1', roles: ['user'] }]) {
      const { output, omitted } = await reach.call('order.get', { order_id: 'A-000017' }, { as });
      expect(output).toEqual({ status: 'paid', lines: [{ sku: 'x' }] });
      expect(omitted).toEqual([
        { path: '/cost_price', reason: 'masked' },
        { path: '/lines/*/cost', reason: 'masked' },
      ]);
    }
  });

  it('injects an argument, never accepts it, and refuses when it has no value', async () => {
    const as = { user: 'u-4', roles: ['user'] };
    expect(await reach.call('mine', {}, { as })).toMatchObject({ status: 'succeeded', user: 'u-4' });
    expect((await reach.call('mine', { owner: 'u-5' }, { as })).error.type).toBe('invalid_arguments');
    expect((await reach.call('mine')).error.type).toBe('forbidden');
    expect(backend.hits('mine').map(({ url }) => url)).toEqual(['/mine?owner=u-4']);
  });

  it.each(['refund', 'purge'])('holds %s for approval', async (tool) => {
    expect(await reach.post({ tool })).toMatchObject({ status: 202, body: { status: 'awaiting_approval' } });
    expect(backend.hits(tool)).toEqual([]);
  });

  it('lets a session make three medium-risk writes', async () => {
    const credit = async (session, n) =>
      (await reach.post({ tool: 'credit', arguments: { n }, session }, { agent: 'careful' })).body.status;
    const statuses = await Promise.all(times(4, (n) => credit('s-1', n)));
    expect(statuses.sort()).toEqual(['awaiting_approval', 'succeeded', 'succeeded', 'succeeded']);
    expect(await credit('s-2', 0)).toBe('succeeded');
  });

  it('holds a caller to its calls a minute, and says when to come back', async () => {
    const results = await Promise.all(times(3, () => reach.call('search', {}, { as: { agent: 'chatty' } })));
    const errors = results.flatMap(({ error }) => error ?? []);
    expect(errors).toEqual([expect.objectContaining({ type: 'quota_exceeded', retryable: true })]);
    expect(errors[0].retry_after_ms).toBeGreaterThan(0);
  });

  it('holds a tenant to its calls a day, and no other tenant', async () => {
    const results = await Promise.all(times(12, () => reach.call('stock', {}, { as: { tenant: 'globex' } })));
    expect(results.filter(({ error }) => error?.type === 'quota_exceeded')).toHaveLength(7);
    expect(backend.hits('stock')).toHaveLength(5);
    expect((await reach.call('search')).status).toBe('succeeded');
  });
});

describe('output', () => {
  it('fails a read whose answer breaks its schema, without quoting it', async () => {
    backend.on('total', () => ({ total: 'secret' }));
    const result = await reach.call('total');
    expect(result).toMatchObject({
      status: 'failed',
      error: { type: 'invalid_output', dimension: 'output', details: [{ path: '/total', expected: 'number' }] },
    });
    expect(JSON.stringify(result)).not.toContain('secret');
  });

  it('lets a write succeed whose answer is unusable', async () => {
    backend.on('pay', () => '<html>');
    const result = await reach.call('pay');
    expect([result.status, result.output, result.omitted[0].reason]).toEqual([
      'succeeded',
      undefined,
      'invalid_output',
    ]);
  });

  it('takes an answer within the limit, and calls a larger one too large', async () => {
    backend.on('sized', ({ url }) => ({ text: 'x'.repeat(Number(url.split('=')[1])) }));
    expect(await reach.call('sized', { bytes: 3.5e6 })).toMatchObject({
      status: 'succeeded',
      omitted: [{ reason: 'too_large' }],
    });
    expect((await reach.call('sized', { bytes: 12e6 })).error).toMatchObject({
      type: 'invalid_output',
      message: expect.stringContaining('too large'),
    });
  });

  it("keeps a backend's error text from the agent", async () => {
    backend.on('total', (_, response) => answer(response, 500, 'password=hunter2'));
    const result = await reach.call('total');
    expect(result).toMatchObject({ status: 'failed', error: { type: 'backend_error' } });
    expect(JSON.stringify(result)).not.toContain('hunter2');
  });
});
