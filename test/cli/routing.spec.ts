import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { startEmbeddings } from '../support/embeddings.ts';
import { jsonLines } from '../support/many-tools.ts';
import { cli } from '../support/processes.ts';
import { httpBackend, readTool, scratchFolder, tenantFiles, writeFiles } from '../support/workspace.ts';

const TOOLS = [
  readTool('track', { description: 'Follow a shipment.' }),
  readTool('refund', { description: 'Pay money back.' }),
  readTool('balance', { description: 'See the money in an account.' }),
];
const QUERIES = [
  { query: 'follow my shipment', tools: ['track'] },
  { query: 'parcel', tools: ['track'] },
  { query: 'money into my account', tools: ['refund'] },
  { query: 'shipment and refund', tools: ['track', 'refund'] },
  { query: 'tell a joke', tools: [] },
  { query: 'follow my shipment', tools: [], offered: [TOOLS[1]] },
];
const tenant = (more = {}) =>
  tenantFiles({ tools: TOOLS, backends: { main: httpBackend('http://127.0.0.1:9') }, ...more });

let folder;
beforeAll(async () => {
  folder = await scratchFolder();
  await writeFiles(folder, {
    'tools.jsonl': jsonLines(TOOLS),
    'queries.jsonl': `\uFEFF${jsonLines(QUERIES).replaceAll('\n', '\r\n')}\r\n`,
  });
});
afterAll(() => rm(folder, { recursive: true }));

const evaluate = (args, env = {}) =>
  cli(['eval', 'routing', ...args], { cwd: folder, env: { REACH_MODEL_CACHE: folder, ...env } });
const reports = async (args, env?) => JSON.parse((await evaluate([...args, '--json'], env)).stdout);

test('reports recall, nDCG, "no tool fits" and confused pairs', async () => {
  expect(await reports(['.'])).toMatchObject([
    {
      in_scope: 4,
      out_of_scope: 2,
      recall_at_1: 37.5,
      recall_at_8: 75,
      // Right at once twice, once second, and once missed: (1 + 1 + 1 / log2(3) + 0) / 4.
      ndcg_at_5: 65.8,
      none_when_out_of_scope: 100,
      none_when_in_scope: 25,
      confusions: [{ right: 'refund', found: 'balance', count: 1, example: 'money into my account' }],
    },
  ]);
});

test('puts two models side by side, and embeds tools again only for another model under the same name', async () => {
  const embeddings = await startEmbeddings([['shipment', 'parcel']]);
  const run = () => evaluate(['.', '--model', 'none', '--model', 'counts'], embeddings.env);
  const timesEmbedded = () => embeddings.texts().filter((text) => text === 'track: Follow a shipment.').length;
  try {
    expect((await run()).stdout).toMatch(/no model +counts\n[^]*recall@8 % +75 +100\n/);
    await run();
    expect(timesEmbedded()).toBe(1);
    embeddings.on('v1', ({ body }) => ({
      data: body.input.map((text, index) => ({ index, embedding: [1, text.length] })),
    }));
    await run();
    expect(timesEmbedded()).toBe(2);
  } finally {
    await embeddings.close();
  }
});

test('puts two workspaces side by side', async () => {
  await writeFiles(join(folder, 'before'), tenant());
  await writeFiles(join(folder, 'after'), {
    ...tenant(),
    'acme/domains.yaml': { post: { keywords: ['parcel'], tools: ['track'] } },
  });
  expect(await reports(['queries.jsonl', '--catalog', 'before', '--catalog', 'after'])).toMatchObject([
    { tools: 3, recall_at_8: 75 },
    { tools: 3, recall_at_8: 100 },
  ]);
});

test.each([
  [
    '{"query": "a", "tools": []}\n{"query": "b", "tools": ["trak"]}',
    'bad.jsonl:2: there is no tool "trak"; did you mean "track"?',
  ],
  ['{"query": "a"}', 'bad.jsonl:1: tools: must list the right tools'],
  ['\n', 'bad.jsonl has no queries'],
])('refuses the labels %j', async (content, message) => {
  await writeFiles(folder, { 'bad.jsonl': content });
  expect(await evaluate(['bad.jsonl'])).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
});

test('says what a local model needs when the optional package is missing', async () => {
  const hide = `import { registerHooks } from 'node:module';
    registerHooks({ resolve: (name, context, next) => next(name.replace('@huggingface/', '@absent/'), context) });`;
  await writeFiles(folder, { 'hide.mjs': hide });
  const { code, stderr } = await evaluate(['.', '--model', 'some/model'], { NODE_OPTIONS: '--import ./hide.mjs' });
  expect([code, stderr]).toEqual([1, expect.stringContaining('npm install @huggingface/transformers')]);
});

test('reach check finds mistakes in domains, pinned tools and not_for', async () => {
  await writeFiles(join(folder, 'faulty'), {
    ...tenant({
      search: { pinned: ['order.*'] },
      tools: [readTool('track', { examples: ['where'], not_for: ['where'] })],
    }),
    'acme/domains.yaml': 'post:\n  keywords: ["?"]\n  tools: [trak]\n  scope: postal\n',
  });
  const { code, stdout } = await cli(['check', 'faulty'], { cwd: folder });
  expect(code).toBe(1);
  for (const finding of [
    'domains.yaml:2: error: the keyword "?" has no letter or digit',
    'domains.yaml:3: error: post.tools: "trak" names no tool; did you mean "track"?',
    'domains.yaml:4: warning: no role holds "postal"',
    'search.pinned: "order.*" names no tool',
    '"where" is both in examples and in not_for',
  ])
    expect(stdout).toContain(finding);
});
