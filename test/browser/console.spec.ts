import { readFile } from 'node:fs/promises';
import { parse } from 'yaml';
import { awaiting, decide, hold } from '../support/approvals.ts';
import { until } from '../support/waiting.ts';
import { DANA, MARKUP, PHONE, screenshot, startDesk } from './desk.ts';

let desk, reach, shop;
beforeAll(async () => void ({ reach, shop } = desk = await startDesk()), 180_000);
afterEach(async () => expect(await desk.tidy()).toEqual([]));
afterAll(() => desk?.stop());

const CUSTOMER = { user: 'u-4', roles: ['user'] };
const exact = { exact: true };
const button = (within, name: string) => within.getByRole('button', { name, exact: true });
const region = (page, name: string) => page.getByRole('region', { name, exact: true });
const field = (within, name: string) =>
  within.getByLabel(new RegExp(`^${name}( \\*)?$`)).and(within.locator('input, select, textarea'));

async function expectText(within, text: string | RegExp) {
  const wanted = within.getByText(text).filter({ visible: true }).first();
  await wanted.waitFor().catch(async () => {
    throw new Error(`${text} is not in:\n${await wanted.page().locator('body').innerText()}`);
  });
}

const refund = (order_id: string, reason = 'Arrived broken') => ({ order_id, cents: 9000, reason });

describe('signing in', () => {
  it('works once by the link that reach dev prints, and ends by signing out', async () => {
    const link = await until('the link', () => /http\S+#link=\S+/.exec(reach.processes[0].printed.join('\n'))?.[0]);
    const page = await desk.visitor();
    await page.goto(link);
    await expectText(page, 'No calls in this period');
    await expectText(page, 'developer');
    expect(page.url()).toBe(`${reach.url}/console/overview`);
    expect(await page.evaluate('document.cookie')).toBe('');

    const second = await desk.visitor();
    await second.goto(link);
    await expectText(second, 'This link was used already');
    await screenshot(second, 'sign-in');

    await button(page, 'Sign out').click();
    await expectText(page, 'Continue with single sign-on');
    await page.reload();
    await expectText(page, 'Continue with single sign-on');
  });

  it('goes through the issuer by keyboard alone, and on to the page that was asked for', async () => {
    const waiting = await hold(reach, 'refund.create', refund('A-000001'), { as: CUSTOMER });
    const page = await desk.visitor();
    await page.goto(`/console/approvals/${waiting.approval_id}`);
    await expectText(page, 'Continue with single sign-on');
    await page.keyboard.type('acme');
    await page.keyboard.press('Enter');
    await expectText(page, '"A-000001"');
    await until('the note to have the focus', async () => {
      await page.keyboard.press('Tab');
      return (await field(page, 'Note').and(page.locator(':focus')).count()) === 1;
    });
    await page.keyboard.type('Ask for a photo first.');
    await page.keyboard.press('Tab');
    await page.keyboard.press('Enter');
    await expectText(page, 'Denied');
    await expectText(page.getByRole('article'), 'dana@acme.example');
    const { error } = await reach.result(waiting.request_id, CUSTOMER);
    expect(error).toMatchObject({ type: 'approval_denied', message: expect.stringContaining('Ask for a photo') });
  });

  it('offers a person without scopes only their own pages, and ends with their revocation', async () => {
    const page = await desk.open('/calls', { agent: 'console', user: 'temp', roles: ['user'] });
    await expectText(page, 'This page is not available');
    expect(await page.getByRole('navigation').getByRole('link').allInnerTexts()).toEqual(['Inbox', 'Tools']);
    await reach.http('POST', '/v1/revocations', { as: DANA, body: { user: 'temp' } });
    await page.getByRole('link', { name: 'Tools' }).click();
    await expectText(page, 'Your session has ended.');
  });
});

describe('approvals', () => {
  it('shows exactly what will run on a phone, and runs it once approved', async () => {
    const page = await desk.open('/approvals', DANA, PHONE);
    await expectText(page, 'Nothing is waiting');
    const args = { order_id: 'A-000002', cents: 0, reason: `${MARKUP}\u202e` };
    const body = JSON.stringify({ id: 'big', tool: 'refund.create', arguments: args });
    await reach.post(body.replace('"cents":0', '"cents":9007199254740993'), CUSTOMER, 0);
    await awaiting(reach, 'big', CUSTOMER);
    const card = page.getByRole('article');
    for (const text of ['9007199254740993', '<b id=', '\\u{202e}', 'u-4', 'High risk', 'Why it waits'])
      await expectText(card, text);
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(PHONE.viewport.width);
    await screenshot(page, 'approvals-phone');
    await button(card, 'Approve').tap();
    await expectText(card, 'Approved');
    expect((await shop.received('refund.create'))[0].raw).toContain('9007199254740993');
  });

  it("keeps each card in its place, and offers no decision on one's own request", async () => {
    const first = await hold(reach, 'refund.create', refund('A-000003'), { as: CUSTOMER });
    const page = await desk.open('/approvals');
    await expectText(page, '"A-000003"');
    await hold(reach, 'refund.create', refund('A-000004'), { as: { ...CUSTOMER, user: 'dana' } });
    await decide(reach, first, 'deny');
    const cards = page.getByRole('article');
    await expectText(cards.nth(0), 'Denied');
    await expectText(cards.nth(1), 'Someone else must decide this.');
    expect(await button(page, 'Approve').count()).toBe(0);
    await screenshot(page, 'approvals');
  });

  it('gives a read receipt from the inbox, in Chinese', async () => {
    const told = { receiver: 'dana', title: 'Parcel lost', body: MARKUP, priority: 'p0' };
    const { output } = await reach.call('reach.notify', told, { id: 'told' });
    const page = await desk.open('/inbox', DANA, { locale: 'zh-CN' });
    const message = page.getByRole('article', { name: 'Parcel lost' });
    await expectText(message, MARKUP);
    await screenshot(page, 'inbox-chinese');
    await button(message, '标为已读').click();
    await expectText(message, /^已读$/);
    expect((await reach.http('GET', `/v1/notifications/${output.id}`)).body.status).toBe('read');

    await button(page, 'English').click();
    await expectText(page, 'Sign out');
    await page.goto('/console/calls/told');
    await expectText(region(page, 'Timeline'), 'dana · inbox');
  });
});

describe('calls', () => {
  it('finds a call and tells its story, whatever its id', async () => {
    const id = 'a/b %2F?#1';
    await decide(reach, await hold(reach, 'refund.create', refund('A-000017'), { id, as: CUSTOMER }));
    const { trace_id } = await reach.result(id, CUSTOMER);
    const page = await desk.open('/calls');
    await expectText(page, 'order/A-000002');
    await screenshot(page, 'calls');
    await field(page, 'Resource').fill('order/A-000017');
    await page.keyboard.press('Enter');
    await page.getByText('order/A-000002').waitFor({ state: 'detached' });
    await page.getByRole('link', { name: 'refund.create' }).click();
    await page.reload();
    const timeline = region(page, 'Timeline');
    await expectText(timeline, 'Approved');
    const steps = await timeline.getByRole('heading', { level: 3 }).allInnerTexts();
    expect(steps.slice(0, 6)).toEqual(['Received', 'Verdict', 'Approval', 'Approval', 'Attempt 1', 'Result']);
    await expectText(region(page, 'Details'), id);
    expect(await page.getByRole('link', { name: 'Open the trace' }).getAttribute('href')).toBe(
      `${shop.url}/trace/${trace_id}`,
    );
    await screenshot(page, 'timeline');
  });

  it('resolves an unknown write', async () => {
    expect((await reach.call('voucher.issue', { note: MARKUP }, { id: 'lost' })).status).toBe('unknown');
    const page = await desk.open('/overview');
    await page.getByRole('link', { name: 'Resolve them' }).click();
    await page.getByRole('link', { name: 'voucher.issue' }).click();
    await button(page, 'It happened').click();
    await field(page, 'How you know').fill('It is in the shop.');
    await screenshot(page, 'resolve');
    await button(page.getByRole('dialog'), 'It happened').click();
    await expectText(region(page, 'Timeline'), 'It is in the shop.');
    expect(await reach.resolution('lost')).toMatchObject({ status: 'succeeded', operator: 'dana' });
  });

  it('marks a route as wrong', async () => {
    const text = 'where is my order A-000017';
    await reach.http('POST', '/v1/asks', { body: { id: 'asked', text } });
    const page = await desk.open('/calls');
    await page.getByRole('tab', { name: 'Asks and flows' }).click();
    await page.getByRole('link', { name: text }).click();
    await expectText(page.getByRole('list', { name: 'Candidates' }), 'order.get');
    await field(page, 'The right tool').fill('parcel');
    await page.getByRole('option', { name: 'parcel.track' }).click();
    await button(page, 'Mark as wrong').click();
    await expectText(page, 'Recorded: parcel.track');
    await screenshot(page, 'ask');
    const { routes } = (await reach.http('GET', '/v1/routes', { as: DANA })).body;
    expect(routes).toMatchObject([{ query: text, tools: ['parcel.track'], verdict: 'corrected' }]);
  });

  it('says when the gateway is away, and recovers', async () => {
    const page = await desk.open('/tools');
    await expectText(page, 'order.get');
    await page.context().setOffline(true);
    await page.getByRole('link', { name: 'Calls' }).click();
    await expectText(page, "The gateway can't be reached.");
    await page.context().setOffline(false);
    await expectText(page, 'order/A-000017');
  });
});

it('charts the traffic, shows an open breaker, and turns a backend off and on', async () => {
  await until('the breaker to open', async () => (await reach.call('parcel.track')).status === 'rejected');
  const { records } = (await reach.http('GET', '/v1/audit?kind=call&limit=500', { as: DANA })).body;
  const page = await desk.open('/overview');
  await expectText(page.getByRole('group', { name: 'Calls', exact: true }), new RegExp(`^${records.length}$`));
  await region(page, 'Traffic').locator('.recharts-bar-rectangle path').first().waitFor();
  await region(page, 'Latency').locator('.recharts-line-dots circle').first().waitFor();
  const denied = records.filter(({ error }) => error?.type === 'approval_denied');
  await expectText(page.getByRole('group', { name: 'Permission' }), new RegExp(`^${denied.length}$`));
  await expectText(region(page, 'Quota use'), '/ 5,000');
  const row = (name) => region(page, 'Backends').getByRole('row', { name });
  for (const text of ['Failing', 'Open']) await expectText(row('carrier'), text);
  await screenshot(page, 'overview');

  await button(row('main'), 'Disable').click();
  await field(page, 'Reason').fill('The shop is migrating');
  await button(page.getByRole('dialog'), 'Disable').click();
  await expectText(region(page, 'Turned off'), 'The shop is migrating');
  expect((await reach.call('order.notes')).error.message).toContain('disabled');
  await button(row('main'), 'Enable').click();
  await expectText(row('main'), 'Healthy');
  expect((await reach.call('order.notes')).status).toBe('succeeded');
});

describe('tools', () => {
  it('routes a sentence without calling anything', async () => {
    const before = shop.hits('order.get').length;
    const page = await desk.open('/tools', DANA, { colorScheme: 'dark' });
    await expectText(region(page, 'Catalog'), MARKUP);
    await field(page, 'Sentence').fill('where is my order A-000099');
    await page.keyboard.press('Enter');
    await expectText(region(page, 'Route a sentence'), '"A-000099"');
    expect(shop.hits('order.get')).toHaveLength(before);
    await screenshot(page, 'tools-dark');
    await page.getByRole('searchbox').fill('remarks');
    await region(page, 'Catalog').getByText('order.get').waitFor({ state: 'detached' });
    await page.getByRole('link', { name: 'order.notes' }).click();
    await button(page, 'Run').click();
    await expectText(region(page, 'Result'), 'onerror');
  });

  it("tries a tool from its schema's form", async () => {
    const page = await desk.open('/tools/order.get');
    await field(page, 'order_id').fill('A-000123');
    await field(page, 'detail').selectOption({ label: 'full' });
    await field(page, 'lines').fill('51');
    await button(page, 'Run').click();
    await expectText(region(page, 'Result'), '/lines');
    await field(page, 'lines').fill('5');
    await button(page, 'Run').click();
    await expectText(region(page, 'Result'), '"shipped"');
    expect(shop.hits('order.get').at(-1).url).toBe('/order.get?order_id=A-000123&detail=full&lines=5');
    await screenshot(page, 'try');

    await page.getByRole('switch', { name: 'JSON' }).click();
    const json = field(page, 'Arguments');
    expect(JSON.parse(await json.inputValue())).toEqual({ order_id: 'A-000123', detail: 'full', lines: 5 });
    await json.fill('{"order_id": "A-000124"}');
    await page.getByRole('switch', { name: 'JSON' }).click();
    expect([await field(page, 'order_id').inputValue(), await field(page, 'lines').inputValue()]).toEqual([
      'A-000124',
      '',
    ]);
  });
});

describe('adding a tool', () => {
  async function review(page) {
    await field(page, 'Give the scopes to these roles').click();
    await page.getByRole('option', { name: 'user' }).click();
    await page.keyboard.press('Escape');
    await button(page, 'Review').click();
  }

  it('goes from a form through the diff and a test to a tool that outlasts reach apply', async () => {
    const page = await desk.open('/add');
    const typed = {
      'Backend name': 'billing',
      'Base URL': shop.url,
      'Tool name': 'invoice get',
      'When to use it': 'Use when someone asks about an invoice.',
      Path: '/invoices/{invoice_id}',
      Scopes: 'invoice.read',
    };
    for (const [name, value] of Object.entries(typed)) await field(page, name).fill(value);
    await page.getByLabel('Example', exact).fill('I-7');
    await review(page);
    await expectText(page.getByRole('alert'), 'must be up to 128 letters');
    await screenshot(page, 'add-form');
    await field(page, 'Tool name').fill('invoice.get');
    await button(page, 'Review').click();
    await expectText(region(page, 'Changes'), '+ name: invoice.get');

    await button(page, 'Run the test').click();
    await region(page, 'Test').getByText('Passed').nth(2).waitFor();
    expect(shop.hits('invoices')).toMatchObject([{ url: '/invoices/I-7' }]);
    expect((await reach.call('invoice.get', { invoice_id: 'I-8' })).error.type).toBe('unknown_tool');
    await screenshot(page, 'add-review');

    const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'Download tools.yaml').click()]);
    expect(parse(await readFile(await download.path(), 'utf8'))).toMatchObject([
      { name: 'invoice.get', backend: 'billing' },
    ]);
    await button(page, 'Publish').click();
    await expectText(page, 'Published as revision 2');

    const applied = await reach.cli('apply', reach.workspace, '--tenant', 'acme');
    expect(applied).toMatchObject({ code: 0, stdout: expect.stringContaining('invoice.get') });
    expect((await reach.call('invoice.get', { invoice_id: 'I-8' })).status).toBe('succeeded');
  });

  it('takes chosen operations from an OpenAPI file, and removes them again', async () => {
    const get = (operationId) => ({ get: { operationId, summary: `${operationId} ${MARKUP}`, responses: {} } });
    const paths = { '/stock': get('stock'), '/shelves': get('shelves') };
    const document = { openapi: '3.0.0', info: { title: 'Depot', version: '1' }, servers: [{ url: shop.url }], paths };
    const page = await desk.open('/add');
    await page.getByText('From an OpenAPI file').click();
    await field(page, 'Backend name').fill('depot');
    const upload = (text) =>
      page
        .locator('input[type=file]')
        .setInputFiles({ name: 'depot.json', mimeType: 'application/json', buffer: Buffer.from(text) });
    await upload('{"not": "openapi"}');
    await page.getByRole('alert').waitFor();
    await upload(`\ufeff${JSON.stringify(document)}`);
    await page.getByRole('checkbox', { name: 'depot.stock' }).check();
    await screenshot(page, 'add-openapi');
    await review(page);
    await button(page, 'Publish').click();
    await expectText(page, 'Published as revision');
    expect((await reach.call('depot.stock')).status).toBe('succeeded');
    expect((await reach.call('depot.shelves')).error.type).toBe('unknown_tool');

    await button(page, 'Add another').click();
    const entry = page.getByRole('group', { name: 'depot.stock' });
    await button(entry, 'Remove').click();
    await button(page.getByRole('dialog'), 'Remove').click();
    await entry.waitFor({ state: 'detached' });
    expect((await reach.call('depot.stock')).error.type).toBe('unknown_tool');
  });
});
