// Downloads the recommended embedding model, and needs @huggingface/transformers.
import { startInstallation } from '../support/installation.ts';
import { cli, exec } from '../support/processes.ts';
import { until } from '../support/waiting.ts';
import { httpBackend, readTool, tenantFiles, writeFiles } from '../support/workspace.ts';

const env = { REACH_EMBEDDING_MODEL: 'Xenova/all-MiniLM-L6-v2' };
const DESCRIPTIONS = {
  'order.track': 'Use to see where a shipment is and when it will be delivered.',
  'refund.create': 'Use to reimburse a customer for a purchase.',
  'weather.get': 'Use for the forecast of a city.',
  'invoice.get': '查询发票的金额和抬头。',
  'stock.count': '查询仓库里商品的库存数量。',
};

let reach;
beforeAll(async () => {
  const tools = Object.entries(DESCRIPTIONS).map(([name, description]) => readTool(name, { description }));
  reach = await startInstallation(
    tenantFiles({ tools, backends: { main: httpBackend('http://127.0.0.1:9', { health: { enabled: false } }) } }),
    { env },
  );
  await until('the model', async () => (await fetch(`${reach.url}/readyz`)).ok, 500_000);
}, 600_000);
afterAll(() => reach?.stop());

const search = async (query) => (await reach.call('reach.search_tools', { query })).output;

test.each([
  ['my parcel has not arrived', 'order.track'],
  ['I want my money back', 'refund.create'],
  ['is it going to rain tomorrow', 'weather.get'],
])('"%s" finds %s, with which it shares no word', async (query, name) => {
  expect((await search(query)).tools[0]).toMatchObject({ name, reasons: [expect.stringContaining('in meaning')] });
});

test('no tool fits a request about something else', async () => {
  expect((await search('who wrote Hamlet')).match).toBe('none');
});

test('Chinese, which this model does not know, is searched by its words', async () => {
  const { tools, degraded } = await search('这个商品还有库存吗');
  expect([tools[0].name, tools[0].reasons, degraded]).toEqual([
    'stock.count',
    [expect.stringContaining('库存')],
    undefined,
  ]);
});

test("the model's process is started again after it dies", async () => {
  const child = async () => Number((await exec('pgrep', ['-P', String(reach.processes[0].pid)])).stdout);
  const first = await child();
  expect(first).toBeGreaterThan(0);
  process.kill(first, 'SIGKILL');
  await until(
    'meaning to be back',
    async () => (await search('my parcel has not arrived')).tools[0]?.name === 'order.track',
  );
  expect(await child()).not.toBe(first);
});

test('a folder without a model is named in the error', async () => {
  await writeFiles(reach.data, { 'queries.jsonl': '{"query": "rain", "tools": []}' });
  const { code, stderr } = await cli([
    'eval',
    'routing',
    reach.data,
    '--catalog',
    reach.workspace,
    '--model',
    reach.workspace,
  ]);
  expect([code, stderr]).toEqual([
    1,
    expect.stringContaining(`The embedding model is unavailable: ${reach.workspace}`),
  ]);
});
