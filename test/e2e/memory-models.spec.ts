import { startBackend } from '../support/backend.ts';
import { startEmbeddings } from '../support/embeddings.ts';
import { startInstallation } from '../support/installation.ts';
import { MEMORY_ROLES, memoryOf } from '../support/memory.ts';
import { until } from '../support/waiting.ts';
import { tenantFiles } from '../support/workspace.ts';

// Each model gives "vehicle" the direction that the other gives "beverage", so mixing their vectors finds the opposite.
const [CAR, TEA] = [
  ['vehicle', 'volvo'],
  ['beverage', 'oolong'],
];

let front, first, second, reach, ann;
const env = {};
beforeAll(async () => {
  [first, second] = await Promise.all([startEmbeddings([CAR, TEA]), startEmbeddings([TEA, CAR])]);
  front = await startBackend();
  const files = tenantFiles({ tools: [], backends: {}, roles: MEMORY_ROLES });
  reach = await startInstallation(files, {
    env: Object.assign(env, first.env),
    layout: ['gateway router permission executor memory delivery'],
  });
  await reach.processes[0].ready();
  ann = memoryOf(reach, 'ann');
  await ann.remember('drives a volvo');
  await ann.remember('drinks oolong');
});
afterAll(() => Promise.all([reach?.stop(), front.close(), first.close(), second.close()]));

it('recalls by meaning at once, and embeds each memory once', async () => {
  expect((await ann.texts('vehicle'))[0]).toBe('drives a volvo');
  expect(first.texts().filter((text) => text === 'drinks oolong')).toHaveLength(1);
});

it('goes by words while the model is down, and says so', async () => {
  first.down = true;
  expect((await ann.call('reach.recall', { query: 'oolong' })).output).toMatchObject({
    memories: [{ text: 'drinks oolong' }],
    words_only: true,
  });
  first.down = false;
  expect((await ann.call('reach.recall', { query: 'oolong' })).output.words_only).toBeUndefined();
});

it("re-embeds in the background after a change of model, and never uses the old model's vectors", async () => {
  // Queries reach the second model at once, and the memories only when the gate opens.
  const gate = Promise.withResolvers();
  front.on('v1', async ({ body, raw }) => {
    if (body.input.some((text) => text.startsWith('dri'))) await gate.promise;
    const headers = { 'content-type': 'application/json' };
    return (await fetch(`${second.url}/v1/embeddings`, { method: 'POST', headers, body: raw })).json();
  });
  const changed = { REACH_EMBEDDING_MODEL: 'another', REACH_EMBEDDING_URL: `${front.url}/v1` };
  await reach.restart('memory', 'SIGKILL', async () => void Object.assign(reach.env || env, changed));
  expect((await ann.call('reach.recall', { query: 'vehicle' })).output).toEqual({ memories: [] });
  gate.resolve();
  await until('the new vectors', async () => (await ann.texts('vehicle'))[0] === 'drives a volvo');
  await until('both', async () => (await ann.texts('beverage'))[0] === 'drinks oolong');
});
