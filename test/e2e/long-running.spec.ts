import { startBackend } from '../support/backend.ts';
import { IN_CLUSTER, startInstallation } from '../support/installation.ts';
import { until } from '../support/waiting.ts';
import { httpBackend, readTool, takes, tenantFiles, writeTool } from '../support/workspace.ts';

const ENDINGS = { succeeded: 'body.state == "done"', failed: 'body.state == "failed"' };
const POLL = { tool: 'job', arguments: { id: 'started.job' }, every_ms: 100 };

const jobs = new Map();
let backend, reach;
beforeAll(async () => {
  backend = await startBackend();
  for (const route of ['export', 'hasty', 'survey'])
    backend.on(route, ({ body, url }) => ({ job: body?.name ?? url.split('=')[1] }));
  backend.on('job', ({ url }) => ({ state: jobs.get(url.split('/')[2]) ?? 'running', rows: 3, cost: 7 }));
  reach = await startInstallation(
    tenantFiles({
      backends: { main: httpBackend(backend.url, { concurrency: 1 }) },
      tools: [
        readTool('job', { ...takes({ id: { type: 'string' } }), http: { method: 'GET', path: '/job/{id}' } }),
        writeTool('export', {
          resource: 'exports',
          mask: { '/cost': 'cost' },
          long_running: { poll: POLL, ...ENDINGS },
        }),
        writeTool('hasty', { long_running: { poll: POLL, ...ENDINGS, timeout_ms: 500 } }),
        readTool('survey', { long_running: { poll: POLL, ...ENDINGS } }),
        writeTool('render', { long_running: { callback: { argument: 'notify' }, ...ENDINGS } }),
        writeTool('tardy', { long_running: { callback: {}, ...ENDINGS, timeout_ms: 200 } }),
      ],
    }),
  );
});
afterAll(() => Promise.all([reach?.stop(), backend.close()]));

const polled = (name) =>
  until(`a poll of ${name}`, () => backend.hits('job').some(({ url }) => url === `/job/${name}`));
const callBack = async (url, body) => (await fetch(url, { method: 'POST', body: JSON.stringify(body) })).status;

it('reports progress, holds nothing while it waits, survives a restart, and ends with the polled answer', async () => {
  const ids = [await reach.submit('export', { name: 'a' }), await reach.submit('export', { name: 'b' })];
  // Both have started, though they share one resource and the backend takes one call at a time.
  await Promise.all([polled('a'), polled('b')]);
  expect(await reach.http('GET', `/v1/requests/${ids[0]}`)).toMatchObject({
    status: 202,
    body: { status: 'running', tool: 'export' },
  });
  expect((await reach.call('reach.cancel', { request_id: ids[0] })).output).toMatchObject({
    cancelled: false,
    status: 'running',
  });
  if (IN_CLUSTER) {
    const events = await reach.kafka.read(reach.topic('results'));
    await until('progress', () =>
      events.some(({ type, data }) => type === 'reach.progress' && data.request_id === ids[0]),
    );
    await until(
      'the offsets to be committed',
      async () => (await reach.kafka.lag(`${reach.prefix}-executor`, `${reach.prefix}-internal.executor`)) === 0,
    );
  }

  await reach.restart('executor', 'SIGKILL', async () => void jobs.set('a', 'done').set('b', 'failed'));
  const [done, failed] = [await reach.result(ids[0]), await reach.result(ids[1])];
  expect([done.status, done.output]).toEqual(['succeeded', { state: 'done', rows: 3 }]);
  expect(failed).toMatchObject({ status: 'failed', error: { type: 'backend_error' } });
  expect(backend.hits('export')).toHaveLength(2);
});

it('gives an HTTP caller the result, if it comes within the wait', async () => {
  const reply = reach.post({ tool: 'survey', arguments: { name: 'c' } });
  await polled('c');
  jobs.set('c', 'done');
  expect(await reply).toMatchObject({ status: 200, body: { status: 'succeeded' } });
});

it('lets a repeat with the same key join the task', async () => {
  const start = () => reach.submit('export', { name: 'd' }, { idempotency_key: 'd' });
  await start();
  await polled('d');
  const repeat = await start();
  await until('the repeat to wait', async () => (await reach.http('GET', `/v1/requests/${repeat}`)).body.tool);
  jobs.set('d', 'done');
  expect(await reach.result(repeat)).toMatchObject({ status: 'succeeded', replayed: true, output: { rows: 3 } });
  expect(backend.hits('export').filter(({ body }) => body.name === 'd')).toHaveLength(1);
});

it("ends at its timeout or its caller's deadline: unknown for a write, failed for a read", async () => {
  expect(await reach.call('hasty', { name: 'e' })).toMatchObject({ status: 'unknown', error: { type: 'timeout' } });
  const deadline = new Date(Date.now() + 3000).toISOString();
  expect(await reach.call('survey', { name: 'f' }, { deadline })).toMatchObject({
    status: 'failed',
    error: { type: 'deadline_exceeded' },
  });
});

describe('a callback', () => {
  it('ends the task only if its URL is genuine, and only the first ending counts', async () => {
    const id = await reach.submit('render');
    const [{ body, headers }] = await backend.received('render');
    const url = headers['reach-callback-url'];
    expect(body.notify).toBe(url);
    const forged = url.replace(
      /callbacks\/[^.]*/,
      `callbacks/${Buffer.from('acme/helpdesk/other').toString('base64url')}`,
    );
    expect(await callBack(forged, { state: 'failed' })).toBe(401);
    expect(await callBack(url, { state: 'halfway' })).toBe(204);
    expect(await callBack(url, { state: 'done', file: 'x.pdf' })).toBe(204);
    const result = await reach.result(id);
    expect(result).toMatchObject({ status: 'succeeded', output: { file: 'x.pdf' } });
    await callBack(url, { state: 'failed' });
    expect((await reach.http('GET', `/v1/requests/${id}`)).body).toEqual(result);
  });

  it('may come before the first answer', async () => {
    backend.on('render', async ({ body }) => ({ calledBack: await callBack(body.notify, { state: 'done' }) }));
    expect((await reach.call('render')).output).toEqual({ state: 'done' });
  });

  it('that comes too late resolves the unknown', async () => {
    const { status, request_id: id } = await reach.call('tardy');
    expect(status).toBe('unknown');
    await callBack(backend.hits('tardy')[0].headers['reach-callback-url'], { state: 'done' });
    expect(await reach.resolution(id)).toMatchObject({ status: 'succeeded', by: 'late_answer' });
  });
});
