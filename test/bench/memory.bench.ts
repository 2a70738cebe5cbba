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
import { cpuMs } from './usage.ts';

const [TOLD, OWN, USERS, DIMENSIONS, RECALLS] = [200, 10_000, 20, 384, 200];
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

// Only the first few hundred are told one by one. The rest are copies of them, each with a number of its own.
const SEED = `
  INSERT INTO memory.memories (id, owner, kind, time, content, wording, bytes, corrects, expires_at, model, embedding)
  SELECT id || n, CASE WHEN n < ${OWN / TOLD} THEN owner ELSE 'other' || n / ${OWN / TOLD} END, kind, time - n * 864e5,
    replace(content, 'Ticket ', 'Ticket ' || n), id || n, bytes, corrects, expires_at, model, embedding
  FROM generate_series(1, ${(USERS * OWN) / TOLD - 1}) n, memory.memories`;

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
    const textOf = (n: number) => `${turns[(3 * n) % turns.length].text} Ticket ${100_000 + n}.`;
    let told = 0;
    await soundLoad(() => ann.call('reach.remember', { text: textOf(told++) }), { inFlight: 8, count: TOLD });
    await database.connect();
    await database.query(SEED);
    const { count } = (await database.query('SELECT count(*) FROM memory.memories')).rows[0];

    const first = await timed(() => ann.recall('dog'));
    const measure = async (user) => {
      const [spans, cpuBefore] = [[], cpuMs([reach.processes[0].pid])];
      for (let n = 0; n < RECALLS; n++) spans.push(await timed(() => user.recall(queries[n % queries.length].query)));
      const cpu = (cpuMs([reach.processes[0].pid]) - cpuBefore) / RECALLS;
      return { p50: round(spans.sort((a, b) => a - b)[RECALLS / 2]), cpu: round(cpu) };
    };
    await measure(ann);
    const [own, empty] = [await measure(ann), await measure(nobody)];
    let found = 0;
    for (const text of times(100, (n) => textOf(2 * n).replace('Ticket ', `Ticket ${1 + (n % 49)}`)))
      found += Number((await ann.texts(/\d+(?=\.$)/.exec(text)[0])).includes(text));
    return [
      { measure: `p50 ms of reach.recall over HTTP, ${OWN} of ${count} memories`, value: own.p50 },
      { measure: "ms of the process's CPU for each", value: own.cpu },
      { measure: 'p50 ms for a user with no memories', value: empty.p50 },
      { measure: "ms of the process's CPU for each", value: empty.cpu },
      { measure: "ms of the first recall, which loads the user's index", value: round(first) },
      { measure: 'memories found by their own number, of 100', value: found },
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
