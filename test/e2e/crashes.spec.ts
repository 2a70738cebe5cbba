import { setTimeout as delay } from 'node:timers/promises';
import { startBackend } from '../support/backend.ts';
import { IN_CLUSTER, startInstallation } from '../support/installation.ts';
import { times, until } from '../support/waiting.ts';
import { httpBackend, takes, tenantFiles, writeTool } from '../support/workspace.ts';

let backend, reach;
beforeAll(async () => {
  backend = await startBackend();
  const execution = { timeout_ms: 3000 };
  reach = await startInstallation(
    tenantFiles({
      backends: { main: httpBackend(backend.url, { concurrency: 20 }), roomy: httpBackend(backend.url) },
      tools: [
        writeTool('pay', { execution }),
        writeTool('settle', { execution }),
        writeTool('keyed', { backend: 'roomy', execution: { ...execution, idempotent: true } }),
        writeTool('locked', { backend: 'roomy', execution, ...takes({ n: { type: 'integer' } }), resource: 'one' }),
      ],
    }),
  );
});
afterAll(() => Promise.all([reach?.stop(), backend.close()]));

const numbersSeen = (route) => backend.hits(route).map(({ body }) => body.n);
const submitMany = (tool, count) => Promise.all(times(count, (n) => reach.submit(tool, { n })));

async function resultsOf(ids) {
  const results = [];
  for (const id of ids) results.push(await reach.result(id));
  return results;
}

it('kill -9 amid 400 writes: none reaches the backend twice, and each has one result', async () => {
  // The backend answers 150 and holds the rest, so that the kill finds writes done, in flight and waiting.
  const gate = Promise.withResolvers();
  backend.on('pay', (_hit, _response, count) => (count <= 150 ? { paid: true } : gate.promise));
  const ids = await submitMany('pay', 400);
  await backend.received('pay', 160);

  await Promise.all(reach.processes.map((one) => one.kill()));
  gate.resolve({ paid: true });
  await Promise.all(reach.processes.map((one) => one.start()));
  const results = await resultsOf(ids);

  const seen = numbersSeen('pay');
  expect(new Set(seen).size).toBe(seen.length);
  const numbersThat = (status) => results.flatMap((result, n) => (result.status === status ? n : []));
  expect(numbersThat('succeeded').length + numbersThat('unknown').length).toBe(400);
  expect(seen).toEqual(expect.arrayContaining(numbersThat('succeeded')));
  expect(numbersThat('unknown').length).toBeGreaterThanOrEqual(10);
  expect(numbersThat('succeeded').length).toBeGreaterThan(250);

  // Sending them all again changes nothing, and whatever was published twice is the same bytes.
  const again = await Promise.all(ids.map((id, n) => reach.post({ id, tool: 'pay', arguments: { n } })));
  expect(again.map(({ body }) => body)).toEqual(results);
  expect(numbersSeen('pay')).toEqual(seen);
  const events = IN_CLUSTER ? await reach.kafka.read(reach.topic('results')) : [];
  await until('the copies', () => !IN_CLUSTER || events.length >= 800);
  expect(new Set(events.filter(({ type }) => type === 'reach.result').map(({ bytes }) => bytes)).size).toBe(
    IN_CLUSTER ? 400 : 0,
  );
}, 180_000);

it('after kill -9 an idempotent write is resent with its key, and writes that only waited are sent once', async () => {
  const releases = [backend.hold('keyed'), backend.hold('locked')];
  const [keyed, queued] = [await reach.submit('keyed'), await submitMany('locked', 5)];
  await Promise.all([backend.received('keyed'), backend.received('locked')]);
  await reach.restart('executor', 'SIGKILL', async () => releases.forEach((release) => release()));

  expect((await reach.result(keyed)).status).toBe('succeeded');
  const keys = backend.hits('keyed').map(({ headers }) => headers['idempotency-key']);
  expect(keys).toEqual([expect.any(String), keys[0]]);

  const results = await resultsOf(queued);
  const [inFlight] = numbersSeen('locked');
  expect(results.map(({ status }) => status)).toEqual(times(5, (n) => (n === inFlight ? 'unknown' : 'succeeded')));
  expect(results[inFlight].error).toMatchObject({ type: 'interrupted', retryable: false });
  expect(numbersSeen('locked').sort((a, b) => a - b)).toEqual([0, 1, 2, 3, 4]);
}, 120_000);

it('a graceful stop finishes what was sent and keeps the rest, so nothing becomes unknown', async () => {
  backend.on('settle', () => delay(150, { ok: true }));
  const ids = await submitMany('settle', 300);
  await backend.received('settle', 10);
  const codes = await reach.restart('executor', 'SIGTERM');

  expect(new Set(codes)).toEqual(new Set([0]));
  expect(new Set((await resultsOf(ids)).map(({ status }) => status))).toEqual(new Set(['succeeded']));
  expect(numbersSeen('settle').sort((a, b) => a - b)).toEqual(times(300, (n) => n));
}, 120_000);
