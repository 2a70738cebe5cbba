// Cursors, callbacks and bodies of any shape get an answer that is no server error. Stopping fails if an error was logged.
import * as fc from 'fast-check';
import { startBackend } from '../support/backend.ts';
import { startInstallation } from '../support/installation.ts';
import { notifier, notifyingTenant } from '../support/notifications.ts';
import { writeTool } from '../support/workspace.ts';

const RUNS = { numRuns: Number(process.env.RUNS ?? 60) };
const OPERATOR = { operator: true };

let backend, reach, callbackPath, receiptPath;
beforeAll(async () => {
  backend = await startBackend();
  const channels = {
    channels: { hook: { type: 'webhook', url: `${backend.url}/hook` } },
    people: { ana: { channels: ['hook'] } },
  };
  const tools = [writeTool('render', { long_running: { callback: {}, succeeded: 'body.state == "done"' } })];
  reach = await startInstallation(notifyingTenant(backend.url, channels, { tools }));
  await Promise.all([reach.submit('render', {}, { id: 'task' }), notifier(reach).send('ana', 'Hello')]);
  callbackPath = new URL((await backend.received('render'))[0].headers['reach-callback-url']).pathname;
  receiptPath = new URL((await backend.received('hook'))[0].body.receipt_url).pathname;
});
afterAll(() => Promise.all([reach?.stop(), backend.close()]));

const text = fc.oneof(
  fc.string({ unit: 'binary' }),
  fc.string(),
  fc.constantFrom('\0', 'a\0', '%', '\\', "'", '__proto__'),
);
const digits = fc.oneof(
  fc.stringMatching(/^\d{1,20}$/),
  fc.nat(20).map((length) => '9'.repeat(length)),
);
const base64 = (plain) => Buffer.from(plain).toString('base64url');

/** Noise, and near misses of each kind of cursor that the API gives out. */
const cursor = fc.oneof(
  text,
  digits,
  fc.tuple(digits, text).map(([time, id]) => base64(`${time}/${id}`)),
  digits.map((time) => `${time}.${'a'.repeat(22)}`),
  fc.array(digits, { maxLength: 4 }).map((parts) => parts.join('.')),
);
const body = fc.oneof(
  fc.uint8Array().map((bytes) => Buffer.from(bytes)),
  fc.json(),
  fc.record({ state: fc.jsonValue(), status: fc.jsonValue() }).map((value) => JSON.stringify(value)),
);

async function expectAnswer(statuses: number[], method, path, options) {
  const { status, text: answer } = await reach.http(method, path, options);
  expect({ status, answer }).toMatchObject({ status: statuses.includes(status) ? status : statuses });
}

it.each(['audit', 'approvals', 'runs', 'routes', 'inbox'])('GET /v1/%s takes a cursor or refuses it', async (route) => {
  const as = route === 'inbox' ? { user: 'ana' } : OPERATOR;
  await expectAnswer([200], 'GET', `/v1/${route}`, { as });
  await fc.assert(
    fc.asyncProperty(cursor, (given) =>
      expectAnswer([200, 400], 'GET', `/v1/${route}?cursor=${encodeURIComponent(given)}`, { as }),
    ),
    RUNS,
  );
});

it('reach.get_page gives a page or a reason, whatever the cursor and the path', async () => {
  backend.on('noop', () => ({ rows: [{ lines: ['a', 'b'] }, 'text'] }));
  await reach.call('noop', {}, { id: 'paged' });
  const path = fc.option(
    fc.oneof(
      fc.constantFrom('/rows', '/rows/1'),
      text.map((name) => `/${name}`),
    ),
  );
  await fc.assert(
    fc.asyncProperty(cursor, path, async (given, pointer) => {
      const args = { request_id: 'paged', cursor: given, path: pointer };
      const { body: result } = await reach.post({ tool: 'reach.get_page', arguments: args });
      expect(result.error?.type ?? result.status).toMatch(/^(succeeded|invalid_arguments|not_found)$/);
    }),
    RUNS,
  );
});

it('refuses a callback or a receipt whose ticket is changed', async () => {
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(callbackPath, receiptPath), fc.nat(20), text, (path, at, added) => {
      const start = path.lastIndexOf('/') + 1 + at;
      const changed = `${path.slice(0, start)}A${encodeURIComponent(added)}${path.slice(start)}`;
      return expectAnswer([400, 401], 'POST', changed, { as: null, body: { state: 'done', status: 'read' } });
    }),
    RUNS,
  );
});

it('takes or refuses any body at a genuine callback, and the task still ends by the right one', async () => {
  await fc.assert(
    fc.asyncProperty(body, async (given) => {
      await expectAnswer([204, 400], 'POST', callbackPath, { as: null, body: given });
      await expectAnswer([400], 'POST', receiptPath, { as: null, body: given });
    }),
    RUNS,
  );
  await expectAnswer([202], 'GET', '/v1/requests/task');
  await expectAnswer([204], 'POST', callbackPath, { as: null, body: { state: 'done' } });
  expect((await reach.result('task')).status).toBe('succeeded');
});

it('takes or refuses a call with any one field broken', async () => {
  const field = fc.constantFrom('id', 'tool', 'arguments', 'session', 'idempotency_key', 'deadline');
  await fc.assert(
    fc.asyncProperty(field, fc.oneof(text, fc.jsonValue()), (name, value) =>
      expectAnswer([200, 400, 409], 'POST', '/v1/calls', { body: { tool: 'noop', [name]: value } }),
    ),
    RUNS,
  );
});
