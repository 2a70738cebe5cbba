import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { startBackend } from '../support/backend.ts';
import { startInstallation } from '../support/installation.ts';
import { manyTools } from '../support/many-tools.ts';
import { httpBackend, tenantFiles } from '../support/workspace.ts';

const PINNED = 'sales.quote.get';
const ARGUMENTS = { id: '1', since: '2026-01-01', status: 'open', note: '' };

let backend, reach;
beforeAll(async () => {
  backend = await startBackend();
  const tenant = (id, count, more = {}) =>
    tenantFiles({
      tenant: id,
      tools: manyTools(count).map(({ tool }) => tool),
      backends: { main: httpBackend(backend.url) },
      ...more,
    });
  const files = { ...tenant('acme', 200, { search: { pinned: [PINNED] } }), ...tenant('few', 12) };
  reach = await startInstallation(files, { layout: ['all'] });
});
afterAll(() => Promise.all([reach?.stop(), backend.close()]));

async function listing(query, as = {}) {
  const { body } = await reach.http('GET', `/v1/tools?${query}`, { as });
  const text = JSON.stringify(body.tools);
  return { ...body, text, tokens: countTokens(text), names: body.tools.map((tool) => (tool.function ?? tool).name) };
}

test('an agent gets pinned tools and its own frequent ones in full, but over MCP only the pinned', async () => {
  expect((await reach.call('sales.order.list', ARGUMENTS)).status).toBe('succeeded');
  expect((await listing('format=openai')).names).toEqual(
    expect.arrayContaining(['reach_search_tools', 'reach_describe_tool', 'sales_quote_get', 'sales_order_list']),
  );
  expect((await listing('format=openai', { agent: 'other' })).names).not.toContain('sales_order_list');
  expect((await listing('format=mcp')).text).not.toMatch(/"name":"sales.order.list"/);
});

test.each(['openai', 'anthropic', 'gemini'])(
  '200 tools for %s take under a tenth of their tokens, and all are named',
  async (format) => {
    const [compact, full] = await Promise.all([listing(`format=${format}`), listing(`format=${format}&compact=false`)]);
    expect(compact.tokens).toBeLessThan(full.tokens / 10);
    expect(manyTools(200).filter(({ tool }) => !new RegExp(tool.name).test(compact.text))).toEqual([]);
  },
);

test('a few tools are given in full, or on request in a line each', async () => {
  expect((await listing('format=openai', { tenant: 'few' })).compact).toBe(false);
  expect((await listing('format=openai&compact=true', { tenant: 'few' })).text).toContain(
    'sales.invoice.delete: remove invoice in the sales system\\n',
  );
});
