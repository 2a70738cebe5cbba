// Recall for a user with 10,000 memories among 200,000, and what a session's context saves.
import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import pg from 'pg';
import { startBackend } from '../support/backend.ts';
import { holdConversations, shopFiles } from '../support/conversations.ts';
import { startInstallation } from '../support/installation.ts';
import { MEMORY_ROLES, memoryOf } from '../support/memory.ts';
import { times } from '../support/waiting.ts';
import { tenantFiles } from '../support/workspace.ts';
import { round, soundLoad } from './load.ts';

const [OWN, USERS, DIMENSIONS, RECALLS] = [10_000, 20, 384, 500];
const ALL_IN_ONE = ['gateway router permission executor memory delivery'];

const rowsOf = (file: string) =>
  readFileSync(new URL(`../data/memory/long-conversation/${file}`, import.meta.url), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

/** Costs next to nothing, so that embedding is left out of the figures. */
function vectorOf(text: string): number[] {
  const bytes = hash('shake256', text, { outputEncoding: 'buffer', outputLength: DIMENSIONS });
  return Array.from(bytes, (byte) => byte - 128);
}

const COPY_TO_OTHERS = `
  INSERT INTO memory.memories (id, owner, kind, time, content, wording, bytes, corrects, expires_at, model, embedding)
  SELECT id || n, 'other' || n, kind, time, content, wording, bytes, corrects, expires_at, model, embedding
  FROM memory.memories, generate_series(2, ${USERS}) n`;

async function timed(work: () => Promise<unknown>): Promise<number> {
  const from = performance.now();
  await work();
  return performance.now() - from;
}

async function recall() {
  const model = await startBackend();
  model.on('embeddings', ({ body }) => ({
    data: body.input.map((text, index) => ({ index, embedding: vectorOf(text) })),
  }));
  const reach = await startInstallation(tenantFiles({ tools: [], backends: {}, roles: MEMORY_ROLES }), {
    cluster: true,
    layout: ALL_IN_ONE,
    env: { REACH_EMBEDDING_MODEL: 'random', REACH_EMBEDDING_URL: model.url },
    processOptions: { keepLogs: false },
  });
  const database = new pg.Client(reach.databaseUrl);
  try {
    const [ann, nobody] = [memoryOf(reach, 'ann'), memoryOf(reach, 'nobody')];
    const [turns, queries] = [rowsOf('memories.jsonl'), rowsOf('queries.jsonl')];
    const textOf = (n: number) => `${turns[n % turns.length].text} Ticket ${100_000 + n}.`;
    let told = 0;
    await soundLoad(() => ann.call('reach.remember', { text: textOf(told++) }), { inFlight: 8, count: OWN });
    await database.connect();
    await database.query(COPY_TO_OTHERS);
    await database.query('ANALYZE memory.memories');
    const { count } = (await database.query('SELECT count(*) FROM memory.memories')).rows[0];

    const first = await timed(() => ann.recall('dog'));
    const spans = { own: [], empty: [] };
    for (let n = 0; n < RECALLS; n++) {
      const { query } = queries[n % queries.length];
      spans.own.push(await timed(() => ann.recall(query)));
      spans.empty.push(await timed(() => nobody.recall(query)));
    }
    let found = 0;
    for (const n of times(200, (at) => at * 50)) found += Number((await ann.texts(textOf(n))).includes(textOf(n)));
    const at = (list: number[], share: number) =>
      round(list.toSorted((a, b) => a - b)[Math.floor(share * list.length)]);
    return [
      { measure: `p50 ms of reach.recall over HTTP, ${told} of ${count} memories`, value: at(spans.own, 0.5) },
      { measure: 'p99 ms of the same', value: at(spans.own, 0.99) },
      { measure: 'p50 ms for a user with no memories', value: at(spans.empty, 0.5) },
      { measure: "ms of the first recall, which loads the user's index", value: round(first) },
      { measure: 'memories found by their own text, of 200', value: found },
    ];
  } finally {
    await database.end();
    await Promise.all([reach.stop(), model.close()]);
  }
}

async function conversations() {
  const backend = await startBackend();
  const reach = await startInstallation(shopFiles(backend), { cluster: true, layout: ALL_IN_ONE });
  try {
    const endings = await holdConversations(reach, () => reach.restart('memory'));
    const resolved = endings.filter(({ result, argument, value }) => result.steps?.[0]?.arguments[argument] === value);
    const shares = endings.map(({ tokens, historyTokens }) => (100 * tokens) / historyTokens);
    return [
      { measure: `conversations that follow turn 2 at turn 30, of ${endings.length}`, value: resolved.length },
      { measure: "% of the history's tokens in the context, least", value: round(Math.min(...shares)) },
      { measure: 'the same, most', value: round(Math.max(...shares)) },
    ];
  } finally {
    await Promise.all([reach.stop(), backend.close()]);
  }
}

export async function run(filter = '') {
  const rows = [];
  for (const part of [recall, conversations]) if (part.name.includes(filter)) rows.push(...(await part()));
  return rows;
}
