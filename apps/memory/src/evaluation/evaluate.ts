import { MemorySettings } from '@reach/contracts';
import type { Embedder } from '@reach/search';
import { z } from 'zod';
import { claimOf, supersessions } from '../memories/claim.rules.ts';
import type { NewMemory } from '../memories/memory.ts';
import { parseTime } from '../recall/dates.rules.ts';
import { MemoryIndex } from '../recall/memory-index.ts';
import { queryVector } from '../recall/query-vector.ts';
import { rank } from '../recall/ranking.rules.ts';

const Id = z.union([z.string(), z.number()], 'must be text or a number').transform(String);

export const LabelledMemory = z.object({
  scope: Id.default(''),
  id: Id,
  text: z.string(),
  entity: z.string().nullish(),
  time: z.string().transform(parseTime).pipe(z.number('must be an ISO 8601 date or time')).nullish(),
});

export const LabelledRecall = z.object({
  scope: Id.default(''),
  query: z.string(),
  evidence: z.array(Id),
  kind: Id.nullish(),
});

export interface RecallFigures {
  kind: string;
  queries: number;
  'recall@1': number;
  'recall@5': number;
  'recall@10': number;
  'hit@5': number;
}

type Scored = { kind?: string | null; gold: Set<string>; found: string[] };

function figuresOf(kind: string, scored: Scored[]): RecallFigures {
  const percent = (of: (one: Scored) => number) =>
    Math.round((1000 * scored.reduce((sum, one) => sum + of(one), 0)) / scored.length) / 10;
  const recallAt = (k: number) => (one: Scored) =>
    one.gold.intersection(new Set(one.found.slice(0, k))).size / one.gold.size;
  return {
    kind,
    queries: scored.length,
    'recall@1': percent(recallAt(1)),
    'recall@5': percent(recallAt(5)),
    'recall@10': percent(recallAt(10)),
    'hit@5': percent((one) => Number(recallAt(5)(one) > 0)),
  };
}

/** Each scope is one user, whose memories are superseded, indexed and ranked by the service's own rules. */
export async function evaluateRecall(
  labelled: z.infer<typeof LabelledMemory>[],
  queries: z.infer<typeof LabelledRecall>[],
  embedder: Embedder,
): Promise<RecallFigures[]> {
  const now = Date.now();
  const halfLifeDays = MemorySettings.parse({}).half_life_days;
  const memoriesOf = Map.groupBy(labelled, ({ scope }) => scope);
  const scored: Scored[] = [];

  for (const [scope, asked] of Map.groupBy(
    queries.filter(({ evidence }) => evidence.length),
    (query) => query.scope,
  )) {
    const memories = memoriesOf.get(scope)?.map(({ id, text, entity, time }, at): NewMemory => {
      const about = entity ?? undefined;
      return { id, kind: 'fact', agent: '', text, entity: about, time: time ?? now + at, claim: claimOf(text, about) };
    });
    if (!memories) throw new Error(`A query has the scope "${scope}", which no memory has.`);
    const twice = Map.groupBy(memories, ({ id }) => id)
      .entries()
      .find(([, copies]) => copies.length > 1);
    if (twice) throw new Error(`The scope "${scope}" has two memories with the id "${twice[0]}".`);

    const texts = memories.map(({ text }) => text);
    const passages = embedder.model ? await embedder.embed(texts, 'passage') : [];
    const successors = supersessions([], memories);
    const index = new MemoryIndex();
    memories.forEach((memory, position) =>
      index.put({ ...memory, position, version: position, vector: passages[position] }),
    );
    const shows = ({ id }: { id: string }) => !successors.has(id);
    for (const { query, evidence, kind } of asked) {
      const vector = await queryVector(embedder, query);
      const hits = rank(index, { query, vector, limit: 10, halfLifeDays, shows }, now);
      scored.push({ kind, gold: new Set(evidence), found: hits.map(({ memory }) => memory.id) });
    }
  }
  if (!scored.length) throw new Error('No query has evidence, so there is nothing to score.');
  const kinds = [...Map.groupBy(scored, ({ kind }) => kind ?? 'other')];
  return [figuresOf('all', scored), ...(kinds.length > 1 ? kinds.map(([kind, some]) => figuresOf(kind, some)) : [])];
}
