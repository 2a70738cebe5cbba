import { setTimeout as delay } from 'node:timers/promises';
import { answer, closedPort, startBackend } from '../support/backend.ts';
import { startInstallation } from '../support/installation.ts';
import { times, until } from '../support/waiting.ts';
import { httpBackend, readTool, tenantFiles, writeTool } from '../support/workspace.ts';

const ONCE = { execution: { max_retries: 0 } };

let backend, spare, reach, executors;
beforeAll(async () => {
  [backend, spare] = await Promise.all([startBackend(), startBackend()]);
  spare.on('health', (_hit, response) => answer(response, 503));
  const guarded = (breaker = {}) => httpBackend(backend.url, { breaker });
  const both = [backend.url, spare.url];
  const at = (name, make = readTool, more = {}) => make(name, { backend: name, ...ONCE, ...more });
  reach = await startInstallation({
    ...tenantFiles({
      breaker_groups: { reports: { min_calls: 2 } },
      backends: {
        main: httpBackend(backend.url),
        failing: guarded({ open_ms: 4000 }),
        silent: guarded(),
        hurried: guarded({ timeouts: 1, open_ms: 500 }),
        metered: guarded({ timeouts: 1 }),
        refusing: guarded(),
        shared: guarded(),
        narrow: httpBackend(backend.url, { concurrency: 2, queue: 3 }),
        halved: httpBackend([`http://127.0.0.1:${await closedPort()}`, backend.url], { health: { enabled: false } }),
        probed: httpBackend(both, { health: { path: '/health', every_ms: 1000 } }),
        uneven: httpBackend(both),
        stalling: httpBackend(backend.url, { concurrency: 1 }),
      },
      tools: [
        at('failing'),
        writeTool('failing_write', { backend: 'failing' }),
        at('silent', writeTool, { execution: { timeout_ms: 300 } }),
        at('refusing', writeTool, { errors: [{ when: 'status == 500', type: 'already_refunded' }] }),
        at('hurried', readTool, { execution: { timeout_ms: 1500, backoff_ms: 1 } }),
        at('metered', writeTool, { execution: { timeout_ms: 3000, rate_limit: { qps: 0.001, burst: 2 } } }),
        at('shared'),
        readTool('report', { backend: 'shared', breaker_group: 'reports', ...ONCE }),
        at('narrow', readTool, { execution: { timeout_ms: 30_000, max_retries: 0 } }),
        at('halved', writeTool),
        at('probed'),
        at('uneven'),
        readTool('limited', { execution: { rate_limit: { qps: 20, burst: 2 } } }),
        at('stalling', readTool, { execution: { timeout_ms: 30_000, rate_limit: { qps: 10, burst: 1 } } }),
        readTool('switched'),
      ],
    }),
    ...tenantFiles({
      tenant: 'small',
      quotas: { in_flight: 8 },
      backends: { main: httpBackend(backend.url), hung: httpBackend(backend.url) },
      tools: [
        readTool('lively'),
        readTool('hung', { backend: 'hung', execution: { timeout_ms: 30_000 } }),
        readTool('scarce', { execution: { rate_limit: { qps: 0.02, burst: 1 } } }),
      ],
    }),
  });
  executors = reach.running('executor').length;
});
afterAll(() => Promise.all([reach?.stop(), backend.close(), spare.close()]));

const many = (count, tool, options) => Promise.all(times(count, () => reach.call(tool, {}, options)));
const statusesOf = (results) => new Set(results.map(({ status }) => status));

/** Calls one at a time until a call is rejected, and returns that result. */
const untilRejected = (tool) =>
  until(`${tool} to be rejected`, () => reach.call(tool).then((result) => result.status === 'rejected' && result));

describe('a breaker', () => {
  it('opens for every replica, probes after its pause, and lets traffic back gradually', async () => {
    backend.on('failing', (_hit, response) => answer(response, 500));
    const { error } = await untilRejected('failing');
    expect(error).toMatchObject({ type: 'unavailable', retryable: true, retry_after_ms: expect.any(Number) });
    const sent = backend.hits('failing').length;
    expect(sent).toBeGreaterThanOrEqual(10);
    expect(sent).toBeLessThanOrEqual(10 * executors + 1);
    // Writes pass the router, and are spread over the executors.
    expect(statusesOf(await many(20, 'failing_write'))).toEqual(new Set(['rejected']));
    expect([backend.hits('failing').length, backend.hits('failing_write').length]).toEqual([sent, 0]);

    backend.on('failing', () => delay(100, { ok: true }));
    await until('a probe to pass', async () => (await reach.call('failing')).status === 'succeeded');
    const recovered = backend.hits('failing').length;
    await many(60, 'failing');
    const hits = backend.hits('failing').slice(recovered);
    expect(hits.filter(({ at }) => at < hits[0].at + 90).length).toBeLessThanOrEqual(3 * executors);
    expect(Math.max(...hits.map(({ open }) => open))).toBeGreaterThan(6);
  });

  it('opens after three timeouts', async () => {
    backend.hold('silent');
    await untilRejected('silent');
    expect(backend.hits('silent').length).toBeGreaterThanOrEqual(3);
    expect(backend.hits('silent').length).toBeLessThanOrEqual(3 * executors);
  });

  it("is neither kept closed nor closed again by a caller's short deadline", async () => {
    const logged = (message) =>
      reach.logs().filter(({ msg, breaker }) => msg === message && breaker.endsWith('/hurried'));
    const callWithin = (ms) => reach.call('hurried', {}, { deadline: new Date(Date.now() + ms).toISOString() });
    backend.hold('hurried');
    // The first attempt times out, and the deadline cuts the retry short.
    await until('the breaker to open', async () => (await callWithin(2900)) && logged('breaker opened').length);
    const sent = backend.hits('hurried').length;
    await until('two probes', async () => (await callWithin(1000)) && backend.hits('hurried').length >= sent + 2);
    expect(logged('breaker closed')).toEqual([]);
  });

  it('that is open refuses a write without a turn under its rate limit, and still replays', async () => {
    const pay = (key) => reach.call('metered', {}, { idempotency_key: key });
    await pay('paid');
    backend.hold('metered');
    expect((await pay('stalled')).status).toBe('unknown');
    await until('the open breaker', async () => (await pay('new')).error.type === 'unavailable');
    await until('a replay', async () => (await pay('paid')).replayed);
    expect(backend.hits('metered')).toHaveLength(2);
  });

  it('stays closed through business refusals and 4xx', async () => {
    backend.on('refusing', (_hit, response, count) => answer(response, count % 2 ? 500 : 429));
    for (let round = 0; round < 3; round++) expect(statusesOf(await many(25, 'refusing'))).toEqual(new Set(['failed']));
    expect(backend.hits('refusing')).toHaveLength(75);
  });

  it("of a named group leaves the backend's other tools alone", async () => {
    backend.on('report', (_hit, response) => answer(response, 500));
    await untilRejected('report');
    expect((await reach.call('shared')).status).toBe('succeeded');
  });
});

describe('limits', () => {
  it('hold a backend to its concurrency, and a full queue rejects', async () => {
    const release = backend.hold('narrow');
    const ended = [];
    const calls = times(30, () => reach.call('narrow').then((result) => ended.push(result)));
    await until('the rejections', () => ended.length === 30 - 5 * executors);
    expect(new Set(ended.map(({ status, error }) => `${status} ${error.type}`))).toEqual(
      new Set(['rejected unavailable']),
    );
    release();
    await Promise.all(calls);
    expect(backend.hits('narrow')).toHaveLength(5 * executors);
    expect(Math.max(...backend.hits('narrow').map(({ open }) => open))).toBeLessThanOrEqual(2 * executors);
  });

  it('hold a tool to its rate across replicas, and refuse a call whose turn is past its deadline', async () => {
    const startedAt = Date.now();
    expect(statusesOf(await many(32, 'limited'))).toEqual(new Set(['succeeded']));
    expect(backend.hits('limited').filter(({ at }, index) => at - startedAt < (index - 1) * 50 - 5)).toEqual([]);
    const hurried = await many(100, 'limited', { deadline: new Date(Date.now() + 3000).toISOString() });
    expect(hurried.map(({ error }) => error?.type)).toContain('quota_exceeded');
  });

  it('on rate hold for calls that queued through a stall', async () => {
    const release = backend.hold('stalling');
    const results = many(16, 'stalling');
    const [first] = await backend.received('stalling');
    await until('every first turn to have come', () => Date.now() > first.at + 2000);
    const releasedAt = Date.now();
    release();
    expect(statusesOf(await results)).toEqual(new Set(['succeeded']));
    expect(backend.hits('stalling').at(-1).at - releasedAt).toBeGreaterThan(1200);
  });

  it("leave room for a tenant's other backends while one hangs", async () => {
    const release = backend.hold('hung');
    const as = { tenant: 'small' };
    const stuck = await Promise.all(times(50, () => reach.submit('hung', {}, { as })));
    await backend.received('hung', 6);
    expect(statusesOf(await many(20, 'lively', { as }))).toEqual(new Set(['succeeded']));
    expect(backend.hits('hung')).toHaveLength(6);
    release();
    expect(statusesOf(await Promise.all(stuck.map((id) => reach.result(id, as))))).toEqual(new Set(['succeeded']));
  });
});

it("a rate-limited tool's backlog leaves room for its backend's other tools", async () => {
  const as = { tenant: 'small' };
  const deadline = new Date(Date.now() + 3_600_000).toISOString();
  await Promise.all(times(20, () => reach.submit('scarce', {}, { as, deadline })));
  await backend.received('scarce');
  expect(statusesOf(await many(20, 'lively', { as }))).toEqual(new Set(['succeeded']));
});

describe('several endpoints', () => {
  it('fail over, also for a write that may not be resent', async () => {
    expect(statusesOf(await many(20, 'halved'))).toEqual(new Set(['succeeded']));
    expect(backend.hits('halved')).toHaveLength(20);
  });

  it('get calls only while their probe passes, and probes never write', async () => {
    await spare.received('health', 2 * executors);
    await many(30, 'probed');
    expect(spare.hits('probed')).toEqual([]);
    spare.on('health', (_hit, response) => answer(response, 404));
    await until('the spare to get calls', async () => (await reach.call('probed')) && spare.hits('probed').length);
    expect(new Set([...spare.hits('health'), ...spare.hits('')].map(({ method }) => method))).toEqual(new Set(['GET']));
  });

  it('are chosen by how well they have answered', async () => {
    spare.on('uneven', () => delay(2000, { ok: true }));
    await many(30, 'uneven');
    const slowAtFirst = spare.hits('uneven').length;
    await many(100, 'uneven');
    expect(spare.hits('uneven').length - slowAtFirst).toBeLessThan(35);
  });
});

describe('reach disable', () => {
  const operate = async (...args) => expect(await reach.cli(...args, '--tenant', 'acme')).toMatchObject({ code: 0 });
  const untilSucceeds = () =>
    until('calls to succeed', async () => (await reach.call('switched')).status === 'succeeded');

  it.each([
    ['tool', 'switched', 'unavailable'],
    ['backend', 'main', 'unavailable'],
    ['agent', 'helpdesk', 'forbidden'],
  ])('turns a %s off, and enable turns it on', async (kind, name, type) => {
    await operate('disable', kind, name);
    expect((await untilRejected('switched')).error).toMatchObject({
      type,
      message: expect.stringContaining('disabled'),
    });
    expect((await reach.call('lively', {}, { as: { tenant: 'small' } })).status).toBe('succeeded');
    await operate('enable', kind, name);
    await untilSucceeds();
  });

  it('stops calls that were already waiting, and holds across a restart', async () => {
    const release = backend.hold('narrow');
    const before = backend.hits('narrow').length;
    const ids = await Promise.all(times(5, () => reach.submit('narrow')));
    await backend.received('narrow', before + 2);
    await operate('disable', 'tool', 'narrow', '--reason', 'incident 7');
    await delay(1000); // The promise is that it is in force by now.
    const sent = backend.hits('narrow').length;
    release();
    expect(statusesOf(await Promise.all(ids.map((id) => reach.result(id))))).toEqual(
      new Set(['succeeded', 'rejected']),
    );

    await reach.restart('router', 'SIGTERM');
    expect((await reach.call('narrow')).status).toBe('rejected');
    expect(backend.hits('narrow')).toHaveLength(sent);
    expect((await reach.cli('status', '--tenant', 'acme')).stdout).toContain('incident 7');
  });

  it('refuses a name that the tenant does not have, and a caller without the scope', async () => {
    expect(await reach.cli('disable', 'tool', 'swiched', '--tenant', 'acme')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('did you mean "switched"'),
    });
    expect((await reach.http('PUT', '/v1/disabled/tool/switched')).status).toBe(403);
  });
});
