import { generateKeyPairSync } from 'node:crypto';
import { startBackend } from '../support/backend.ts';
import { signToken, startInstallation } from '../support/installation.ts';
import { times, until } from '../support/waiting.ts';
import { httpBackend, readTool, tenantFiles, writeTool } from '../support/workspace.ts';

let backend, reach;
beforeAll(async () => {
  backend = await startBackend();
  const backends = { main: httpBackend(backend.url) };
  reach = await startInstallation({
    ...tenantFiles({ backends, tools: [readTool('look'), writeTool('pay'), writeTool('slow')] }),
    ...tenantFiles({
      tenant: 'globex',
      backends,
      tools: [readTool('look')],
      quotas: { rate: { qps: 0.01, burst: 3 } },
    }),
  });
});
afterAll(() => Promise.all([reach?.stop(), backend.close()]));

const bearer = (token) => ({ as: null, headers: { authorization: `Bearer ${token}` }, body: { tool: 'look' } });

it('answers a call with its result, and gives the same bytes later', async () => {
  const posted = await reach.post({ id: 'a/b 订单', tool: 'pay' });
  expect(posted).toMatchObject({ status: 200, body: { request_id: 'a/b 订单', status: 'succeeded' } });
  expect((await reach.http('GET', `/v1/requests/${encodeURIComponent('a/b 订单')}`)).text).toBe(posted.text);
  expect((await reach.post({ id: 'a/b 订单', tool: 'pay' })).text).toBe(posted.text);
  expect(backend.hits('pay')).toHaveLength(1);
});

it('answers 202 when the wait is over, and the result once there is one', async () => {
  const release = backend.hold('slow');
  const posted = await reach.post({ id: 'slow-1', tool: 'slow' }, {}, 0);
  expect([posted.status, posted.body.status, posted.headers.get('location')]).toEqual([
    202,
    'running',
    '/v1/requests/slow-1',
  ]);
  expect((await reach.http('GET', '/v1/requests/slow-1')).status).toBe(202);
  await backend.received('slow');
  expect((await reach.post({ id: 'slow-1', tool: 'slow', arguments: { other: 1 } })).status).toBe(409);
  const waiting = reach.http('GET', '/v1/requests/slow-1', { headers: { prefer: 'wait=20' } });
  release();
  expect(await waiting).toMatchObject({ status: 200, body: { status: 'succeeded' } });
});

it('takes an id once: other content or another user is a conflict, another agent is not', async () => {
  const call = { id: 'once', tool: 'look', arguments: { a: 1, b: 2 } };
  await reach.post(call);
  expect((await reach.post({ ...call, arguments: '{"b":2,"a":1}' })).status).toBe(200);
  expect((await reach.post({ ...call, arguments: { a: 2 } })).body).toMatchObject({ status: 409, reason: 'conflict' });
  expect((await reach.post(call, { user: 'u-1', roles: ['user'] })).status).toBe(409);
  expect((await reach.post({ ...call, arguments: {} }, { agent: 'other' })).body.status).toBe('succeeded');
});

it('hides a request from every caller but its own', async () => {
  const owner = { user: 'u-1', roles: ['user'] };
  await reach.post({ id: 'private', tool: 'look' }, owner);
  const statusFor = async (as) => (await reach.http('GET', '/v1/requests/private', { as })).status;
  const strangers = [{}, { user: 'u-2' }, { ...owner, agent: 'other' }, { ...owner, tenant: 'globex' }];
  expect(await Promise.all([owner, ...strangers].map(statusFor))).toEqual([200, 404, 404, 404, 404]);
  expect((await reach.http('GET', '/v1/requests/a%00b')).status).toBe(404);
});

it.each([
  ['missing_token', async () => ({ as: null, body: { tool: 'look' } })],
  ['invalid_token', async () => bearer('nonsense')],
  ['invalid_token', async () => bearer(await signToken(generateKeyPairSync('ed25519').privateKey))],
  [
    'invalid_token',
    async () =>
      bearer(`${Buffer.from('{"alg":"none"}').toString('base64url')}.${(await reach.token()).split('.')[1]}.`),
  ],
  ['invalid_token', async () => bearer(await reach.token({ aud: 'something-else' }))],
  ['invalid_token', async () => bearer(await reach.token({ exp: undefined }))],
  ['expired_token', async () => bearer(await reach.token({ exp: 1 }))],
  ['wrong_tenant', async () => bearer(await reach.token({ tenant: 'initech' }))],
])('answers 401 with %s (%#)', async (reason, request) => {
  const { status, headers, body } = await reach.http('POST', '/v1/calls', await request());
  expect([status, body.reason]).toEqual([401, reason]);
  expect(headers.get('content-type')).toContain('application/problem+json');
});

it.each([
  [400, 'invalid_json', 'JSON', '{"tool": '],
  [400, 'invalid_json', 'UTF-8', Buffer.from('{"tool": "caf\xe9"}', 'latin1')],
  [400, 'invalid_request', 'tool', '{}'],
  [400, 'invalid_request', 'idempotencyKey', '{"tool": "pay", "idempotencyKey": "k"}'],
  [400, 'invalid_request', 'control', '{"tool": "pay", "id": "a\\u0000"}'],
  [400, 'invalid_request', 'deadline', '{"tool": "pay", "deadline": "tomorrow"}'],
  [400, 'too_deep', '64', `{"tool": "pay", "arguments": {"a": ${'['.repeat(100_000)}${']'.repeat(100_000)}}}`],
  [413, 'too_large', '1048576', JSON.stringify({ tool: 'pay', arguments: { text: 'x'.repeat(1_048_576) } })],
])('answers %i %s, naming %s', async (status, reason, cause, body) => {
  const response = await reach.http('POST', '/v1/calls', { body, headers: { 'content-type': 'application/json' } });
  expect(response.body).toMatchObject({ status, reason, detail: expect.stringContaining(cause) });
  expect(response.status).toBe(status);
});

it("refuses calls over the tenant's rate", async () => {
  const replies = await Promise.all(times(5, () => reach.post({ tool: 'look' }, { tenant: 'globex' })));
  const refusals = replies.flatMap(({ body }) => body.error ?? []);
  expect(refusals.map(({ type }) => type)).toEqual(['quota_exceeded', 'quota_exceeded']);
  expect(refusals[0].retry_after_ms).toBeGreaterThan(60_000);
});

it('continues a trace, into the backend and the log', async () => {
  const traceId = '4bf92f3577b34da6a3ce929d0e0e4736';
  const { body } = await reach.http('POST', '/v1/calls', {
    body: { tool: 'look' },
    headers: { traceparent: `00-${traceId}-00f067aa0ba902b7-01` },
  });
  expect(body.trace_id).toBe(traceId);
  expect(backend.hits('look').at(-1).headers.traceparent).toContain(traceId);
  expect(await until('the log line', () => reach.logs().find((line) => line.trace_id === traceId))).toMatchObject({
    request_id: body.request_id,
    status: 'succeeded',
  });
});

it('serves health without a token, in every process', async () => {
  for (const { url } of reach.processes) {
    for (const path of ['/healthz', '/readyz']) expect((await fetch(url + path)).status).toBe(200);
  }
  expect((await reach.http('GET', '/v1/nothing')).body).toMatchObject({ status: 404, reason: 'not_found' });
});
