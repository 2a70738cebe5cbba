import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { startBackend } from '../support/backend.ts';
import { startInstallation } from '../support/installation.ts';
import { times } from '../support/waiting.ts';
import { httpBackend, readTool, tenantFiles, writeTool } from '../support/workspace.ts';

const STAGES = ['paid', 'packed', 'shipped', 'delivered'];
const HISTORY = {
  customer: 'C-1042',
  segment: 'retail',
  orders: times(80, (index) => ({
    id: `A-${100_000 + index}`,
    placed: new Date(Date.UTC(2026, 0, 1 + 4 * index)).toISOString(),
    stage: STAGES[index % 4],
    cents: 1000 + 37 * index,
    cost: 77_000 + index,
  })),
};
const VIEW = {
  fields: ['/customer', '/orders/id', '/orders/stage', '/orders/cents', '/orders/cost'],
  last: { '/orders': 5 },
  summary: { orders: { count: '/orders' }, spent: { sum: '/orders/cents' }, cost: { sum: '/orders/cost' } },
  max_tokens: 600,
};
const FINANCE = { agent: 'finance', user: 'u-1', roles: ['finance'] };
const tokensIn = (value) => countTokens(JSON.stringify(value));

let backend, reach;
beforeAll(async () => {
  backend = await startBackend();
  for (const name of ['history', 'archive']) backend.on(name, () => HISTORY);
  const viewed = { view: VIEW, mask: { '/orders/cost': 'cost' } };
  reach = await startInstallation(
    tenantFiles({
      backends: { main: httpBackend(backend.url) },
      tools: [readTool('history', viewed), writeTool('archive', viewed), readTool('dump')],
      roles: { finance: { scopes: ['use', 'cost'] }, guest: { scopes: ['other'] } },
      agents: { finance: { roles: ['finance'] } },
    }),
  );
});
afterAll(() => Promise.all([reach?.stop(), backend.close()]));

async function pagesFrom(page, as = {}) {
  const pages = [];
  for (let next = page; next && pages.length < 50; next = pages.at(-1).next)
    pages.push((await reach.post({ tool: 'reach.get_page', arguments: next }, as)).body.output);
  return pages;
}

it('gives an 80-record history in a sixth of its tokens, and all of it in pages', async () => {
  const result = await reach.call('history', {}, { as: FINANCE });
  expect(tokensIn(result)).toBeLessThanOrEqual(tokensIn(HISTORY) / 6);
  expect(result.output.summary).toEqual({ orders: 80, spent: 196_920, cost: 6_163_160 });
  expect(result.output.orders.map(({ id }) => id)).toEqual(HISTORY.orders.slice(-5).map(({ id }) => id));

  const [first, ...rest] = await pagesFrom(result.omitted.find(({ path }) => path === '').page, FINANCE);
  expect({ ...first.value, orders: rest.flatMap(({ value }) => value) }).toEqual(HISTORY);
  expect(Math.max(...rest.map(tokensIn))).toBeLessThanOrEqual(600);
  expect(backend.hits('history')).toHaveLength(1);
});

it('holds masks in the summary and on every page', async () => {
  const { output, omitted, request_id: id } = await reach.call('history');
  expect(output.summary.cost).toBeNull();
  const pages = await pagesFrom(omitted.find(({ path }) => path === '/orders').page);
  expect(pages.flatMap(({ value }) => value)).toEqual(HISTORY.orders.map(({ cost: _, ...order }) => order));
  expect((await reach.call('reach.get_page', { request_id: id, path: '/orders/0/cost' })).error.type).toBe('not_found');
});

it('gives pages to the same caller only, and only while it may see them', async () => {
  const { request_id: id } = await reach.call('history', {}, { as: FINANCE });
  const firstOrder = (as) => reach.call('reach.get_page', { request_id: id, path: '/orders/0' }, { as });
  expect((await firstOrder(FINANCE)).output.value).toEqual(HISTORY.orders[0]);
  for (const stranger of [{ ...FINANCE, user: 'u-2' }, { agent: 'finance' }, { ...FINANCE, agent: 'other' }])
    expect((await firstOrder(stranger)).error.type).toBe('not_found');
  expect((await firstOrder({ ...FINANCE, roles: ['user'] })).output.value).not.toHaveProperty('cost');
  expect((await firstOrder({ ...FINANCE, roles: ['guest'] })).error.type).toBe('forbidden');
});

it("pages a replayed write under the replay's own id", async () => {
  await reach.call('archive', {}, { idempotency_key: 'k' });
  const { replayed, omitted, request_id: id } = await reach.call('archive', {}, { idempotency_key: 'k' });
  const { page } = omitted.find(({ path }) => path === '/orders');
  expect([replayed, page.request_id]).toEqual([true, id]);
  expect((await pagesFrom({ ...page, max_tokens: 10_000 }))[0].value).toHaveLength(80);
});

it('cuts an output above 256 KiB, keeps its small fields, and pages the rest', async () => {
  const log = times(60_000, (index) => `行 ${index}\n`).join('');
  backend.on('dump', () => ({ log, state: 'done' }));
  const { output, omitted } = await reach.call('dump');
  expect(Buffer.byteLength(JSON.stringify(output))).toBeLessThanOrEqual(256 * 1024);
  expect([output.state, log.startsWith(output.log), omitted[0].reason]).toEqual(['done', true, 'too_large']);
  expect((await pagesFrom(omitted[0].page)).map(({ value }) => value).join('')).toBe(log);
});
