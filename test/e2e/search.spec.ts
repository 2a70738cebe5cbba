import { answer, startBackend } from '../support/backend.ts';
import { startEmbeddings } from '../support/embeddings.ts';
import { IN_CLUSTER, startInstallation } from '../support/installation.ts';
import { times, until } from '../support/waiting.ts';
import { httpBackend, readTool, takes, tenantFiles, writeFiles, writeTool } from '../support/workspace.ts';

const TOOLS = [
  readTool('order.track', {
    description: 'Use to see where a shipment is.',
    examples: ['has it been dispatched', '订单到哪了'],
    ...takes({ order_id: { type: 'string' }, customer: { type: 'string' } }),
    inject: { customer: 'caller.agent' },
  }),
  writeTool('refund.create', { description: 'Use to refund an order.', not_for: ['how long does a refund take'] }),
  readTool('policy.read', { description: 'Use to read the terms, such as how long things take.' }),
  readTool('invoice.get', { description: '查询发票的金额和抬头。' }),
  readTool('payroll.get', { description: 'Use to read salaries.', auth_scopes: ['payroll'] }),
  readTool('stock.count', { description: 'Use to count the goods in a warehouse.' }),
  readTool('weather', { description: 'Use for the forecast.', backend: 'frail', execution: { max_retries: 0 } }),
];

let backend, embeddings, reach;
const filesWith = (tools) => ({
  ...tenantFiles({
    tools,
    roles: { accounts: { scopes: ['use', 'payroll'] } },
    agents: { clerk: { roles: ['accounts'] } },
    backends: { main: httpBackend(backend.url), frail: httpBackend(backend.url, { breaker: { min_calls: 2 } }) },
  }),
  'acme/domains.yaml': {
    billing: { keywords: ['fapiao'], tools: ['invoice.*'] },
    wages: { keywords: ['month end'], tools: ['stock.count'], scope: 'payroll' },
  },
});

beforeAll(async () => {
  [backend, embeddings] = await Promise.all([startBackend(), startEmbeddings([['shipment', 'parcel']])]);
  const env = { ...embeddings.env, REACH_EMBEDDING_API_KEY: 'k-1' };
  reach = await startInstallation(filesWith(TOOLS), { env, layout: ['gateway permission executor', 'router'] });
  await reach.running('router')[0].ready();
});
afterAll(() => Promise.all([reach?.stop(), backend.close(), embeddings.close()]));

const search = async (query, as = {}, more = {}) =>
  (await reach.call('reach.search_tools', { query, ...more }, { as })).output;
const names = async (query, as?, more?) => (await search(query, as, more)).tools.map(({ name }) => name);
const describeTool = (name, as = {}) => reach.call('reach.describe_tool', { name }, { as });
const withModel = (query) => until('the model', async () => ((found) => !found.degraded && found)(await search(query)));
const timesEmbedded = (text) => embeddings.texts().filter((sent) => sent === text).length;

test('a tool is found by meaning, with the schema that callers see and the reason', async () => {
  const { tools, match } = await withModel('parcel');
  expect(match).toBe('sure');
  expect(tools[0]).toMatchObject({ name: 'order.track', reasons: [expect.stringContaining('in meaning')] });
  expect(Object.keys(tools[0].input_schema.properties)).toEqual(['order_id']);
  expect(embeddings.hits('v1')[0]).toMatchObject({
    headers: { authorization: 'Bearer k-1' },
    body: { model: 'counts' },
  });
});

test('Chinese finds descriptions and examples', async () => {
  expect((await names('这张发票多少钱'))[0]).toBe('invoice.get');
  expect((await names('我的订单到哪里了？'))[0]).toBe('order.track');
});

test('a tool that the caller may not use is neither found nor described', async () => {
  for (const query of ['salaries', 'payroll.get']) {
    expect((await names(query, { agent: 'clerk' }))[0]).toBe('payroll.get');
    expect(await names(query)).not.toContain('payroll.get');
    expect(await names(query, { agent: 'clerk', user: 'u-1', roles: ['user'] })).not.toContain('payroll.get');
  }
  expect((await describeTool('payroll.get')).error).toMatchObject({
    type: 'not_found',
    message: 'You have no tool "payroll.get".',
  });
  expect((await describeTool('payroll.gte')).error.message).not.toContain('payroll.get');
  expect((await describeTool('payroll.gte', { agent: 'clerk' })).error.message).toContain('did you mean "payroll.get"');
});

test('a tool is described by its name or its alias', async () => {
  expect((await describeTool('refund_create')).output).toMatchObject({
    name: 'refund.create',
    category: 'write',
    not_for: ['how long does a refund take'],
    input_schema: { type: 'object' },
    available: true,
  });
});

test("a domain's keywords steer the callers who hold its scope", async () => {
  expect((await search('I need a fapiao')).tools[0]).toMatchObject({
    name: 'invoice.get',
    reasons: expect.arrayContaining(['the keyword "fapiao" of the domain billing']),
  });
  expect((await names('it is month end', { agent: 'clerk' }))[0]).toBe('stock.count');
  expect((await search('it is month end')).match).toBe('none');
});

test('not_for gives way to another tool', async () => {
  expect((await names('refund my order'))[0]).toBe('refund.create');
  expect((await names('how long will my refund take?'))[0]).toBe('policy.read');
});

test('a request for two things finds both, and is not sure of one', async () => {
  const { tools, match } = await withModel('track my parcel and count the goods in the warehouse');
  expect(
    tools
      .slice(0, 2)
      .map(({ name }) => name)
      .sort(),
  ).toEqual(['order.track', 'stock.count']);
  expect(match).toBe('unsure');
});

test('built-in tools that serve no task are found only by name', async () => {
  expect(await names('withdraw an earlier request')).not.toContain('reach.cancel');
  expect(await names('reach.cancel', {}, { limit: 1 })).toEqual(['reach.cancel']);
});

test('a query past the limit is refused', async () => {
  const { error } = await reach.call('reach.search_tools', { query: 'a'.repeat(8001) });
  expect(error).toMatchObject({ type: 'invalid_arguments', details: [{ path: '/query' }] });
});

test('a disabled tool, and one whose breaker is open, are left out', async () => {
  expect(await names('forecast')).toContain('weather');
  backend.on('weather', (_hit, response) => answer(response, 503));
  await Promise.all(times(3, () => reach.call('weather')));
  await until('the breaker to hide it', async () => !(await names('forecast')).includes('weather'));
  expect((await describeTool('weather')).output.available).toBe(false);

  const as = { operator: true };
  await reach.http('PUT', '/v1/disabled/tool/stock.count', { as });
  await until('the switch to hide it', async () => !(await names('warehouse')).includes('stock.count'));
  await reach.http('DELETE', '/v1/disabled/tool/stock.count', { as });
  await until('it to be back', async () => (await names('warehouse')).includes('stock.count'));
});

test('while the model is down, search goes on by words and says so', async () => {
  embeddings.down = true;
  expect(await search('warehouse')).toMatchObject({ degraded: true, tools: [{ name: 'stock.count' }] });
  expect((await fetch(`${reach.running('router')[0].url}/readyz`)).status).toBe(200);
  embeddings.down = false;
  expect((await withModel('parcel')).tools[0].name).toBe('order.track');
});

(IN_CLUSTER ? test.skip : test)('a new revision is searched, and only its new texts are embedded', async () => {
  await writeFiles(
    reach.workspace,
    filesWith([...TOOLS, readTool('coupon.get', { description: 'Use for vouchers.' })]),
  );
  await until('the new tool', async () => (await withModel('vouchers')).tools[0]?.name === 'coupon.get');
  expect([timesEmbedded('Use for vouchers.'), timesEmbedded('Use to see where a shipment is.')]).toEqual([1, 1]);
});

test('a router is not ready until its model answers, and a restart embeds no tool again', async () => {
  const [router] = reach.running('router');
  await router.kill();
  embeddings.down = true;
  await router.start();
  const failing = async () => (await (await fetch(`${router.url}/readyz`)).json()).failing;
  await until(
    'the model to be tried',
    () => router.logs.filter(({ msg }) => /model is unavailable/.test(msg)).length > 1,
  );
  expect(await failing()).toContain('tool embeddings');
  embeddings.down = false;
  await router.ready();
  expect((await withModel('parcel')).tools[0].name).toBe('order.track');
  expect(timesEmbedded('Use to see where a shipment is.')).toBe(1);
});
