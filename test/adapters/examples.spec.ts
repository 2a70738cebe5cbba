import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { parse } from 'yaml';
import { exampleTenant, ONE_EXECUTOR, startExampleServer } from '../support/examples.ts';
import { startInstallation } from '../support/installation.ts';
import { cli, ROOT } from '../support/processes.ts';
import { scratchFolder } from '../support/workspace.ts';

const SERVERS = {
  'rest-crm': 'crm.mjs',
  'soap-erp': 'erp.mjs',
  'sql-replica': 'replica.mjs',
  'mcp-upstream': 'everything.mjs',
  functions: 'vouchers.mjs',
};
const EXAMPLES = [...Object.keys(SERVERS), 'handbook'];

const servers = {};
let reach, scratch;
beforeAll(async () => {
  scratch = await scratchFolder();
  await Promise.all(
    Object.entries(SERVERS).map(
      async ([name, script]) => (servers[name] = await startExampleServer(`${name}/${script}`)),
    ),
  );
  const tenants = await Promise.all(EXAMPLES.map((name) => exampleTenant(name, servers[name]?.port)));
  const all = (part) => Object.assign({}, ...tenants.map((tenant) => tenant[part]));
  reach = await startInstallation(all('files'), { ...ONE_EXECUTOR, secrets: all('secrets') });
}, 180_000);
afterAll(() =>
  Promise.all([reach?.stop(), rm(scratch, { recursive: true }), ...Object.values(servers).map((one) => one.close())]),
);

const callIn = (tenant) => (tool, args, as) => reach.call(tool, args, { as: { tenant, ...as } });

it.each(EXAMPLES)('finds nothing wrong with %s', async (tenant) => {
  const { body } = await reach.http('POST', '/v1/doctor', { as: { tenant, operator: true }, body: {} });
  const ok = { status: 'ok' };
  expect(body.tools).not.toEqual([]);
  for (const tool of body.tools)
    expect(tool).toMatchObject({ access: ok, connection: ok, answer: { status: expect.not.stringMatching('failed') } });
});

it('warns in reach check of a secret that is not set', async () => {
  const folder = join(ROOT, 'examples/rest-crm');
  const check = (secrets) => cli(['check', folder], { env: { REACH_SECRETS_DIR: secrets } });
  expect(await check(scratch)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('backends.yaml:8: warning: the secret "crm-client-secret" is not set'),
  });
  expect((await check(join(folder, 'secrets'))).stdout).toContain('0 warnings');
});

it('lists all pages of a CRM behind OAuth', async () => {
  const { output } = await callIn('rest-crm')('contact.list', { company: 'Globex' });
  expect([output.items.length, output.more]).toEqual([20, false]);
});

describe('SOAP', () => {
  const call = callIn('soap-erp');

  it('types the answer by its schema', async () => {
    expect((await call('stock.get', { sku: '0042' })).output).toEqual({ sku: '0042', available: 10, bin: ['A-7'] });
  });

  it('keeps markup in an argument as text', async () => {
    const note = `</note><quantity>9</quantity> &amp; "é" 订单 ]]>`;
    expect((await call('stock.reserve', { note, quantity: 1, sku: '0042' })).output).toEqual({ left: 9, note });
  });

  it('refuses what XML cannot carry', async () => {
    expect(await call('stock.reserve', { sku: 'a\u0001', quantity: 1 })).toMatchObject({
      status: 'rejected',
      error: { type: 'invalid_arguments', details: [{ path: '/sku' }] },
    });
  });

  it("tells a client's fault, a declared one and a server's apart, and quotes none", async () => {
    const results = [];
    for (const sku of ['none', '0042', 'locked']) results.push(await call('stock.reserve', { sku, quantity: 99 }));
    expect(results.map(({ status, error }) => [status, error.type])).toEqual([
      ['failed', 'backend_error'],
      ['failed', 'out_of_stock'],
      ['unknown', 'backend_error'],
    ]);
    expect(JSON.stringify(results)).not.toContain('ART_MASTER');
  });

  it("keeps the breaker closed through a run of clients' faults", async () => {
    for (let count = 0; count < 15; count++) await call('stock.get', { sku: 'none' });
    expect((await call('stock.get', { sku: '0042' })).status).toBe('succeeded');
  });
});

describe('SQL', () => {
  const call = callIn('sql-replica');

  it('shows only declared fields, with every digit', async () => {
    const { text } = await reach.post({ tool: 'customer.find', arguments: { name: 'LOB' } }, { tenant: 'sql-replica' });
    expect(text).toContain('"rows":[{"id":8123456789012345679,"name":"Globex","phone":"555-0100"}]');
  });

  it.each([
    ['%', ['100% Cotton']],
    ['_', []],
    ['\\', []],
    ["' OR true --", []],
  ])('takes %s as text', async (name, found) => {
    expect((await call('customer.find', { name })).output.rows.map((row) => row.name)).toEqual(found);
  });

  it('stops at the row limit, says so, and explains the fields', async () => {
    const { output } = await call('order.list', { customer_id: 2 });
    expect(output).toMatchObject({
      more: true,
      fields: { stage: { values: { R: 'returned' } }, total_cents: expect.stringContaining('cents') },
    });
    expect([output.rows.length, output.rows[0]]).toEqual([
      10,
      { id: 'A-000030', stage: 'P', total_cents: 3000, placed_on: '2026-01-31' },
    ]);
    const returned = (await call('order.list', { customer_id: 2, stage: 'R' })).output;
    expect([returned.rows.length, returned.more]).toEqual([10, false]);
  });
});

it('finds passages, with their sources', async () => {
  const call = callIn('handbook');
  expect(
    (await call('handbook.search', { query: 'when is shipping refunded?', limit: 1 })).output.passages,
  ).toMatchObject([
    { source: 'policies/returns.md', line: 9, heading: 'Returns > Refunds', text: expect.stringContaining('damaged') },
  ]);
  expect((await call('handbook.search', { query: 'zebra' })).output).toEqual({ passages: [] });
});

const importsAsShipped = async (example, args, names) => {
  const out = join(scratch, example);
  const { code, stdout } = await cli(['import', ...args, '--out', out]);
  expect(code).toBe(0);
  const read = async (folder, name) => parse(await readFile(join(folder, `${name}.yaml`), 'utf8'));
  for (const name of names)
    expect(await read(out, name)).toEqual(await read(join(ROOT, 'examples', example, 'acme/tools'), name));
  return { stdout, read: (name) => read(out, name) };
};

describe('the reference MCP server', () => {
  const call = callIn('mcp-upstream');

  it('is imported, with its writes at high risk', async () => {
    const args = ['mcp', `${servers['mcp-upstream'].url}/mcp`, '--backend', 'everything'];
    const { stdout, read } = await importsAsShipped('mcp-upstream', args, [
      'everything.echo',
      'everything.get-structured-content',
    ]);
    expect(await read('everything.toggle-simulated-logging')).toMatchObject({ category: 'write', risk_level: 'high' });
    expect(stdout).toContain('skipped  "simulate-research-query"');
  });

  it('gives text and structured answers', async () => {
    expect((await call('everything.echo', { message: '订单' })).output).toBe('Echo: 订单');
    expect((await call('everything.get-structured-content', { location: 'Chicago' })).output).toMatchObject({
      temperature: expect.any(Number),
    });
  });

  it('is reached again after a restart has ended its sessions', async () => {
    await call('everything.get-sum', { a: 1, b: 1 });
    await servers['mcp-upstream'].close();
    servers['mcp-upstream'] = await startExampleServer('mcp-upstream/everything.mjs', servers['mcp-upstream'].port);
    expect((await call('everything.get-sum', { a: 2, b: 3 })).output).toContain('5');
  });
});

describe('functions', () => {
  const call = callIn('functions');

  it('emit the manifests that the example has', async () => {
    const { stdout } = await importsAsShipped(
      'functions',
      ['functions', servers.functions.url, '--bearer', 'example-functions-token', '--backend', 'vouchers'],
      ['voucher.balance', 'voucher.redeem'],
    );
    expect(stdout).toContain('2 added');
  });

  it('know their caller, and refuse with a declared error', async () => {
    const user = { user: 'u-4', roles: ['support'] };
    expect((await call('voucher.redeem', { code: 'WELCOME', cents: 300 }, user)).output).toEqual({
      cents: 700,
      by: 'u-4',
    });
    expect(await call('voucher.redeem', { code: 'WELCOME', cents: 900 })).toMatchObject({
      status: 'failed',
      error: { type: 'not_covered', message: 'The voucher does not cover this amount.' },
    });
  });
});
