import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { cli, ROOT } from '../support/processes.ts';
import { scratchFolder, writeFiles } from '../support/workspace.ts';

let folder;
beforeAll(async () => (folder = await scratchFolder()));
afterAll(() => rm(folder, { recursive: true }));

const lines = (...rows) => rows.map((row) => `${JSON.stringify(row)}\r\n`).join('');
const MEMORIES = lines(
  { scope: 'a', id: 1, text: 'Likes green tea' },
  { scope: 'a', id: 2, text: 'Owns a boat' },
  { scope: 'b', id: 1, text: 'Hates boats' },
);

async function evaluate(name: string, queries: string) {
  await writeFiles(join(folder, name), { 'memories.jsonl': `\uFEFF${MEMORIES}\r\n`, 'queries.jsonl': queries });
  return cli(['eval', 'memory', join(folder, name), '--json']);
}

it('scores the share of the evidence that is found, within each scope', async () => {
  const queries = lines(
    { scope: 'a', query: 'tea', evidence: ['1', '2'] },
    { scope: 'b', query: 'tea', evidence: ['1'] },
    { scope: 'b', query: 'unanswerable', evidence: [] },
  );
  expect(JSON.parse((await evaluate('half', queries)).stdout).results).toMatchObject([
    { queries: 2, 'recall@5': 25, 'hit@5': 50 },
  ]);
});

it.each([
  [`${lines({ scope: 'a', query: 'tea', evidence: [1] })}{"query": 3}`, 'queries.jsonl:2: query'],
  [lines({ scope: 'c', query: 'tea', evidence: [1] }), 'the scope "c"'],
  ['', 'nothing to score'],
])('names the mistake (%#)', async (queries, cause) => {
  expect(await evaluate('bad', queries)).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) });
});

it('finds answers in a long conversation with no model', async () => {
  const { results } = JSON.parse((await cli(['eval', 'memory', `${ROOT}test/data/memory`, '--json'])).stdout);
  expect(results[0]['recall@5']).toBeGreaterThan(40);
});
