import { setTimeout as delay } from 'node:timers/promises';
import { ask } from '../support/asks.ts';
import { answer, startBackend } from '../support/backend.ts';
import { startCollector } from '../support/collector.ts';
import { startInstallation } from '../support/installation.ts';
import { times, until } from '../support/waiting.ts';
import { httpBackend, readTool, takes, tenantFiles, writeTool } from '../support/workspace.ts';

const BOSS = { agent: 'console', user: 'boss', roles: ['boss'] };
const n = { n: 'args.n' };
const flow = (name, category, steps, more = {}) => ({
  name,
  version: '1.0.0',
  description: `Use to ${name}.`,
  category,
  auth_scopes: ['use'],
  ...takes({ n: { type: 'integer' } }),
  steps,
  ...more,
});

let backend, collector, reach;
beforeAll(async () => {
  [backend, collector] = await Promise.all([startBackend(), startCollector()]);
  backend.on('left', ({ url }) => ({ n: Number(url.split('=')[1]) }));
  backend.on('broken', (_hit, response) => answer(response, 404));
  backend.on('silent', (_hit, response) => void response.destroy());
  const stock = { description: 'Use to see how many of a product are in stock.', auth_scopes: ['stock'] };
  const files = {
    ...tenantFiles({
      backends: { main: httpBackend(backend.url) },
      quotas: { in_flight: 4 },
      roles: {
        user: { scopes: ['use', 'stock'] },
        stock: { scopes: ['stock'] },
        boss: { scopes: ['reach.approve', 'reach.audit', 'vault'] },
      },
      agents: { console: { roles: ['boss'] }, storekeeper: { roles: ['stock'] } },
      tools: [
        ...['left', 'right', 'extra', 'broken', 'slow', 'queued', 'lone'].map((name) => readTool(name)),
        ...['pay', 'note', 'silent'].map((name) => writeTool(name)),
        writeTool('payout', { risk_level: 'high' }),
        writeTool('close', { risk_level: 'high', approval: { by: 'requester' } }),
        readTool('lengthy', { execution: { timeout_ms: 30_000 } }),
        readTool('vault', { auth_scopes: ['vault'] }),
        readTool('stock', { ...stock, ...takes({ sku: { type: 'string', pattern: '^S-[0-9]+$' } }) }),
      ],
    }),
    'acme/flows/all.yaml': [
      flow(
        'diamond',
        'read',
        {
          left: { tool: 'left', arguments: n },
          right: { tool: 'right', arguments: n },
          extra: { tool: 'extra', after: ['left'], when: 'steps.left.output.n > 100', arguments: n },
          after_extra: { tool: 'extra', after: ['extra'], arguments: n },
          join: { tool: 'left', after: ['after_extra', 'right'], arguments: { n: 'steps.left.output.n + 1' } },
        },
        { output: { sum: 'steps.join.output.n', extra: 'steps.extra.status' }, reply: 'It is {{ output.sum }}.' },
      ),
      flow('pay_then_fail', 'write', {
        pay: { tool: 'pay', arguments: n },
        check: { tool: 'broken', after: ['pay'] },
        note: { tool: 'note', after: ['check'], arguments: n },
      }),
      flow('fall_back', 'read', {
        first: { tool: 'broken', on_failure: 'continue' },
        second: { tool: 'right', after: ['first'], when: 'steps.first.error.type == "not_found"' },
      }),
      flow('bad_condition', 'write', {
        look: { tool: 'right' },
        pay: { tool: 'pay', after: ['look'], when: 'steps.look.output.absent', arguments: n },
      }),
      flow('lost_answer', 'write', {
        send: { tool: 'silent', on_failure: 'continue' },
        note: { tool: 'note', after: ['send'], arguments: n },
      }),
      flow('pay_then_lose', 'write', {
        pay: { tool: 'pay', arguments: n },
        send: { tool: 'silent', after: ['pay'], arguments: n },
      }),
      flow('launder', 'write', { close: { tool: 'close', agent: 'other' } }),
      flow('one_step', 'read', { lone: { tool: 'lone' } }),
      flow('patient', 'read', { lengthy: { tool: 'lengthy' } }),
      flow('peek', 'read', { vault: { tool: 'vault' } }),
      flow('borrow', 'read', { vault: { tool: 'vault', agent: 'console' } }),
      flow('delegate', 'read', {
        count: { ask: '"how many S-" + string(int(args.n)) + " are in stock?"', agent: 'storekeeper' },
      }),
      flow('approved', 'write', {
        payout: { tool: 'payout', arguments: n },
        note: { tool: 'note', after: ['payout'], arguments: n },
      }),
      flow('nested', 'write', { inner: { tool: 'approved', arguments: n } }),
      flow('long', 'write', {
        pay: { tool: 'pay', arguments: n },
        slow: { tool: 'slow', after: ['pay'] },
        note: { tool: 'note', after: ['slow'], arguments: n },
      }),
    ],
  };
  reach = await startInstallation(files, { env: collector.env });
});
afterAll(async () => {
  await reach?.stop();
  await Promise.all([backend.close(), collector.close()]);
});

const count = (route, n) => backend.hits(route).filter(({ body }) => body.n === n).length;
const decide = (id, decision) => reach.http('POST', `/v1/approvals/${id}`, { as: BOSS, body: { decision } });

it('runs branches side by side, skips by condition, and joins', async () => {
  const release = backend.hold('right');
  const id = await reach.submit('diamond', { n: 1 });
  await Promise.all([backend.received('left'), backend.received('right')]);
  release();
  expect(await reach.result(id)).toMatchObject({
    status: 'succeeded',
    tool: 'diamond',
    output: { sum: 2, extra: 'skipped' },
    reply: 'It is 2.',
  });
  expect(backend.hits('extra')).toEqual([]);
  expect((await reach.call('diamond', { n: 101 })).output).toEqual({ sum: 102, extra: 'succeeded' });
  expect(backend.hits('extra')).toHaveLength(2);
});

it('finishes many more flows than the tenant may have calls in flight', async () => {
  const results = await Promise.all(times(30, (n) => reach.call('diamond', { n })));
  expect(results.map(({ output }) => output.sum)).toEqual(times(30, (n) => n + 1));
});

it("lets a flow's step take turns with the tenant's backlog", async () => {
  const release = backend.hold('queued');
  const ids = await Promise.all(times(60, () => reach.submit('queued', {})));
  await backend.received('queued', 4);
  let queuedBefore;
  backend.on('lone', () => ({ after: (queuedBefore = backend.hits('queued').length) }));
  const id = await reach.submit('one_step', { n: 1 });
  await until('the flow', async () => (await reach.http('GET', `/v1/runs/${id}`)).status === 200);
  release();
  const results = await Promise.all([id, ...ids].map((one) => reach.result(one)));
  expect(results.map(({ status }) => status)).toEqual(times(61, () => 'succeeded'));
  expect(queuedBefore).toBeLessThan(30);
});

it('sends a read that outlasts the hold on its flow only once', async () => {
  backend.on('lengthy', () => delay(12_000, { ok: true }));
  expect((await reach.call('patient', { n: 1 })).status).toBe('succeeded');
  expect(backend.hits('lengthy')).toHaveLength(1);
});

it('is partial when it stops after a write, and replays that write under the same key', async () => {
  const partial = {
    status: 'partial',
    error: { type: 'not_found', retryable: false, message: expect.stringContaining('"check"') },
    effects: [{ tool: 'pay', arguments: { n: 2 }, status: 'succeeded' }],
  };
  expect(await reach.call('pay_then_fail', { n: 2 }, { idempotency_key: 'k' })).toMatchObject({
    ...partial,
    replayed: false,
  });
  expect(await reach.call('pay_then_fail', { n: 2 }, { idempotency_key: 'k' })).toMatchObject({
    ...partial,
    replayed: true,
  });
  expect([count('pay', 2), count('note', 2)]).toEqual([1, 0]);
});

it('goes on after a failure where it is told to, and never past a condition that it cannot judge', async () => {
  expect((await reach.call('fall_back', { n: 3 })).output).toEqual({ second: { ok: true } });
  expect(await reach.call('bad_condition', { n: 3 })).toMatchObject({
    status: 'rejected',
    error: { message: expect.stringContaining('absent') },
  });
  expect(count('pay', 3)).toBe(0);
});

it('is unknown when a step is, and is resolved with it', async () => {
  const result = await reach.call('lost_answer', { n: 4 });
  expect(result).toMatchObject({ status: 'unknown', effects: [{ tool: 'silent', status: 'unknown' }] });
  expect(count('note', 4)).toBe(0);
  const body = { agent: 'helpdesk', request_id: result.effects[0].request_id, status: 'succeeded' };
  await reach.http('POST', '/v1/resolutions', { as: { operator: true }, body });
  expect(await reach.resolution(result.request_id)).toMatchObject({ status: 'succeeded', by: 'operator' });
});

describe('a flow that is sent again with neither id nor key', () => {
  it('joins the first while that is open, and is a new one afterwards', async () => {
    const send = (waitSeconds?) => reach.post({ tool: 'long', arguments: { n: 41 } }, {}, waitSeconds);
    const release = backend.hold('slow');
    const { request_id } = (await send(0)).body;
    await until('the first step', () => count('pay', 41));
    const resent = await send(0);
    expect([resent.body.request_id, resent.headers.get('location')]).toEqual([
      request_id,
      `/v1/requests/${request_id}`,
    ]);

    const message = { role: 'assistant', content: [{ type: 'tool_use', id: 't1', name: 'long', input: { n: 41 } }] };
    const { body } = await reach.http('POST', '/v1/tool-calls', {
      body: { format: 'anthropic', message },
      headers: { prefer: 'wait=0' },
    });
    expect(body.results).toMatchObject([{ request_id, status: 'running' }]);
    release();
    expect((await reach.result(request_id)).status).toBe('succeeded');
    expect(count('pay', 41)).toBe(1);

    expect((await send()).body).toMatchObject({ status: 'succeeded', replayed: false });
    expect(count('pay', 41)).toBe(2);
  });

  it('repeats no finished step after the first has ended unknown', async () => {
    const send = async () => (await reach.post({ tool: 'pay_then_lose', arguments: { n: 42 } })).body;
    const { request_id } = await send();
    expect(await send()).toMatchObject({ request_id, status: 'unknown', replayed: true });
    expect(count('pay', 42)).toBe(1);
  });
});

it('checks its own scopes and arguments, and lends a step no scope', async () => {
  expect((await reach.call('diamond', { n: 1 }, { as: { agent: 'storekeeper' } })).error.type).toBe('forbidden');
  expect((await reach.call('diamond', { n: 'one' })).error.type).toBe('invalid_arguments');
  for (const name of ['peek', 'borrow', 'launder'])
    expect(await reach.call(name, { n: 1 })).toMatchObject({ status: 'rejected', error: { type: 'forbidden' } });
  expect(backend.hits('vault')).toEqual([]);
});

it('delegates an ask to a narrower agent', async () => {
  const { output, steps } = await reach.call('delegate', { n: 7 });
  expect([output, backend.hits('stock')[0].url]).toEqual([{ count: { ok: true } }, '/stock?sku=S-7']);
  const trail = await reach.http('GET', `/v1/runs/${steps[0].request_id}`, { as: { agent: 'storekeeper' } });
  expect(trail.body.rounds[0].candidates.map(({ tool }) => tool)).toEqual(['stock']);
});

it('is found and confirmed by an ask like any tool', async () => {
  const { question } = await ask(reach, 'pay_then_fail n = 8');
  expect(question).toContain('pay_then_fail (n: 8)');
});

it('ends with a denial or a cancellation of its step', async () => {
  const [denied, withdrawn] = await Promise.all(
    [9, 10].map(async (n) => (await reach.post({ tool: 'nested', arguments: { n } })).body),
  );
  await decide(denied.approval_id, 'deny');
  expect(await reach.result(denied.request_id)).toMatchObject({
    status: 'rejected',
    error: { type: 'approval_denied' },
  });
  expect((await reach.call('reach.cancel', { request_id: withdrawn.request_id })).output.cancelled).toBe(true);
  expect((await reach.result(withdrawn.request_id)).status).toBe('cancelled');
  expect(backend.hits('payout')).toEqual([]);
});

it.each(['/v1/runs', '/v1/routes', '/v1/routes/suggestions'])(
  "continues the caller's trace in GET %s",
  async (path) => {
    const [traceId, parentSpanId] = [crypto.randomUUID().replaceAll('-', ''), '00f067aa0ba902b7'];
    await reach.http('GET', path, { as: BOSS, headers: { traceparent: `00-${traceId}-${parentSpanId}-01` } });
    const span = await until('its span', () => collector.spansOf(traceId).find(({ name }) => name === `GET ${path}`));
    expect(span).toMatchObject({ parentSpanId });
  },
);

it('survives kill -9 between steps and while it waits for approval, and writes nothing twice', async () => {
  const { status, body: waiting } = await reach.post({ tool: 'nested', arguments: { n: 11 } });
  expect([status, waiting.status]).toEqual([202, 'awaiting_approval']);
  const [release, earlier] = [backend.hold('slow'), backend.hits('slow').length];
  const id = await reach.submit('long', { n: 12 });
  await backend.received('slow', earlier + 1);
  await reach.restart('router', 'SIGKILL', async () => release());

  expect(await reach.result(id)).toMatchObject({ status: 'succeeded', effects: [{ tool: 'pay' }, { tool: 'note' }] });
  await until('the approval', async () => (await decide(waiting.approval_id, 'approve')).status === 200);
  expect(await reach.result(waiting.request_id)).toMatchObject({
    status: 'succeeded',
    effects: [{ tool: 'payout' }, { tool: 'note' }],
  });
  expect([count('pay', 12), count('note', 12), count('payout', 11), count('note', 11)]).toEqual([1, 1, 1, 1]);
}, 120_000);
