import { answer, closedPort, startBackend } from '../support/backend.ts';
import { IN_CLUSTER, startInstallation } from '../support/installation.ts';
import { httpBackend, readTool, takes, tenantFiles, writeTool } from '../support/workspace.ts';

const QUICK = { timeout_ms: 500, backoff_ms: 10 };
const ERRORS = [
  { when: 'status == 500 && body.code == "ALREADY"', type: 'already_refunded', message: 'It was refunded before.' },
  { when: 'body.ok == false', type: 'declined' },
  { when: 'status == 409', type: 'in_progress', effect: 'unknown' },
];

let backend, reach;
beforeAll(async () => {
  backend = await startBackend();
  const downUrl = `http://127.0.0.1:${await closedPort()}`;
  reach = await startInstallation(
    tenantFiles({
      execution: QUICK,
      backends: { main: httpBackend(backend.url), down: httpBackend(downUrl) },
      tools: [
        readTool('read'),
        writeTool('write'),
        writeTool('idem', { execution: { idempotent: true } }),
        writeTool('ruled', { errors: ERRORS }),
        readTool('paced', { execution: { backoff_ms: 200 } }),
        readTool('patient', { execution: { timeout_ms: 30_000 } }),
        writeTool('unreachable', { backend: 'down' }),
        writeTool('stalls'),
        readTool('books', takes({ reference: { type: 'string' } })),
        writeTool('reconciled', {
          reconcile: { tool: 'books', arguments: { reference: 'key' }, succeeded: 'body.paid' },
        }),
      ],
    }),
  );
});
afterAll(() => Promise.all([reach?.stop(), backend.close()]));

/** Calls a tool whose backend does these things in turn, and then the last one again. */
async function callFacing(tool, script, options = {}) {
  const before = backend.hits(tool).length;
  backend.on(tool, (_hit, response, count) => {
    const step = script[Math.min(count - before, script.length) - 1];
    if (step === 'reset') response.destroy();
    else if (step !== 'hang') answer(response, ...[step].flat());
  });
  const result = await reach.call(tool, {}, options);
  return { ...result, hits: backend.hits(tool).slice(before) };
}

it.each([
  ['read', [503, 502, 200], 'succeeded', undefined, 3],
  ['read', ['reset', 'hang', 200], 'succeeded', undefined, 3],
  ['read', [429, 504, 200], 'succeeded', undefined, 3],
  ['read', [503], 'failed', 'unavailable', 3],
  ['read', ['hang'], 'failed', 'timeout', 3],
  ['read', [500], 'failed', 'backend_error', 1],
  ['read', [400], 'failed', 'backend_error', 1],
  ['read', [404], 'failed', 'not_found', 1],
  ['write', [422], 'failed', 'backend_error', 1],
  ['write', [429], 'failed', 'unavailable', 1],
  ['write', [500], 'unknown', 'backend_error', 1],
  ['write', [503], 'unknown', 'unavailable', 1],
  ['write', [303], 'unknown', 'backend_error', 1],
  ['write', ['reset'], 'unknown', 'unavailable', 1],
  ['write', ['hang'], 'unknown', 'timeout', 1],
  ['idem', ['hang', 503, 200], 'succeeded', undefined, 3],
  ['idem', [503], 'unknown', 'unavailable', 3],
  ['idem', [429, 422], 'failed', 'backend_error', 2],
  ['idem', ['reset', 409], 'unknown', 'backend_error', 2],
  ['ruled', [[500, { code: 'ALREADY' }]], 'failed', 'already_refunded', 1],
  ['ruled', [[500, { code: 'OTHER' }]], 'unknown', 'backend_error', 1],
  ['ruled', [[200, { ok: false }]], 'failed', 'declined', 1],
  ['ruled', [[200, { id: 1 }]], 'succeeded', undefined, 1],
  ['ruled', [409], 'unknown', 'in_progress', 1],
])('a %s that meets %j ends %s (%s) after %i attempts', async (tool, script, status, type, attempts) => {
  const result = await callFacing(tool, script);
  expect([result.status, result.error?.type, result.hits.length]).toEqual([status, type, attempts]);
  expect(new Set(result.hits.map(({ headers }) => headers['idempotency-key'])).size).toBe(1);
  expect(status === 'unknown' && result.error.retryable).toBe(false);
});

it('a write that could not connect has failed, and may be retried', async () => {
  expect(await reach.call('unreachable')).toMatchObject({
    status: 'failed',
    error: { type: 'unavailable', retryable: true },
  });
});

it('backs off, doubling, and honours Retry-After', async () => {
  const gaps = ({ hits }) => hits.slice(1).map(({ at }, index) => at - hits[index].at);
  const [first, second] = gaps(await callFacing('paced', [503]));
  expect([first >= 199, second >= 399]).toEqual([true, true]);
  expect(gaps(await callFacing('read', [[429, {}, { 'retry-after': '1' }], 200]))[0]).toBeGreaterThanOrEqual(999);
});

describe('a deadline', () => {
  const inMs = (ms) => ({ deadline: new Date(Date.now() + ms).toISOString() });

  it('that has passed stops a call from being sent', async () => {
    expect(await callFacing('write', [200], inMs(-1))).toMatchObject({
      status: 'rejected',
      error: { type: 'deadline_exceeded' },
      hits: [],
    });
  });

  it('ends the retries, and the caller learns when to come back', async () => {
    const result = await callFacing('read', [[429, {}, { 'retry-after': '120' }]], inMs(30_000));
    expect([result.status, result.error.retry_after_ms, result.hits.length]).toEqual(['failed', 120_000, 1]);
  });

  it('cuts a read short', async () => {
    expect(await callFacing('patient', ['hang'], inMs(2000))).toMatchObject({
      status: 'failed',
      error: { type: 'deadline_exceeded' },
    });
  });
});

describe('after unknown', () => {
  const admin = { as: { operator: true, agent: 'operator' } };

  it('a late answer adds a resolution, and the result stays as it was', async () => {
    const release = backend.hold('stalls', { refund: 'R-1' });
    const result = await reach.call('stalls', {}, { id: 'late' });
    expect(result.status).toBe('unknown');
    release();
    const resolution = await reach.resolution('late');
    expect(resolution).toMatchObject({
      status: 'succeeded',
      by: 'late_answer',
      output: { refund: 'R-1' },
      trace_id: result.trace_id,
    });
    expect(await reach.result('late')).toEqual(result);
    expect((await reach.call('reach.get_result', { request_id: 'late' })).output).toEqual({ ...result, resolution });
    expect((await reach.call('reach.get_result', { request_id: 'late' }, { as: { user: 'u-2' } })).error.type).toBe(
      'not_found',
    );
    expect(backend.hits('stalls')).toHaveLength(1);
  });

  it('reconcile keeps reading until it can prove success, and never concludes failure', async () => {
    backend.on('books', (_hit, response, count) => (count === 1 ? answer(response, 404) : { paid: count > 2 }));
    const { status, hits, request_id: id } = await callFacing('reconciled', ['reset']);
    expect(status).toBe('unknown');
    expect(await reach.resolution(id)).toMatchObject({ status: 'succeeded', by: 'reconcile' });
    expect(backend.hits('books').map(({ url }) => url)).toEqual(
      Array(3).fill(`/books?reference=${hits[0].headers['idempotency-key']}`),
    );
    const published = IN_CLUSTER
      ? (await reach.kafka.read(reach.topic('results'))).filter(({ data }) => data.request_id === id)
      : [];
    expect(published.map(({ type }) => type)).toEqual(IN_CLUSTER ? ['reach.result', 'reach.resolution'] : []);
  });

  it("an operator sees the backend's own words, and resolves it once", async () => {
    await callFacing('write', [[500, 'ledger locked by job 7']], { id: 'manual' });
    const { unresolved } = (await reach.http('GET', '/v1/unresolved', admin)).body;
    expect(unresolved.find(({ request_id }) => request_id === 'manual').attempts).toMatchObject([
      { status: 500, fault: 'ledger locked by job 7' },
    ]);
    expect((await reach.cli('status', '--tenant', 'acme')).stdout).toContain('manual');

    const resolve = (id, status) =>
      reach.cli('resolve', id, status, '--tenant', 'acme', '--agent', 'helpdesk', '--note', 'seen in the bank');
    expect((await resolve('manual', 'succeeded')).code).toBe(0);
    expect(await reach.resolution('manual')).toMatchObject({
      status: 'succeeded',
      by: 'operator',
      note: 'seen in the bank',
    });
    expect(await resolve('manual', 'failed')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('not waiting for a resolution'),
    });
    expect(await resolve('nothing', 'failed')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('has no request'),
    });
    expect((await reach.cli('status', '--tenant', 'acme')).stdout).not.toContain('manual');
  });

  it("is no business of an agent's, or of another tenant's operator", async () => {
    const { request_id } = await callFacing('write', [500]);
    const body = { agent: 'helpdesk', request_id, status: 'failed' };
    expect((await reach.http('POST', '/v1/resolutions', { body })).status).toBe(403);
    expect((await reach.http('GET', '/v1/unresolved')).status).toBe(403);
    const foreign = { ...admin.as, tenant: 'globex' };
    expect((await reach.http('POST', '/v1/resolutions', { body, as: foreign })).status).toBe(404);
    expect((await reach.http('GET', '/v1/unresolved', { as: foreign })).body).toEqual({ unresolved: [] });
  });
});
