import { Injectable } from '@nestjs/common';
import type { Revision } from '@reach/catalog';
import { type Caller, isoTime, MEMORY_SCOPE, type RecalledMemory } from '@reach/contracts';
import { Batcher, Lifecycle } from '@reach/runtime';
import { ownerOf } from '../memories/memory.ts';
import { MemoryStore, type StoredMemory } from '../storage/memory.store.ts';
import { Embeddings } from './embeddings.ts';
import { Indexes } from './indexes.ts';
import { type Hit, rank } from './ranking.rules.ts';

export interface Recall {
  query: string;
  limit?: number;
  entity?: string;
  history?: boolean;
  /** Memories that the caller has been told of in another way. */
  except?: Set<string>;
  embedWithinMs: number;
}

const present = ({ memory, score }: Hit): RecalledMemory => ({
  id: memory.id,
  text: memory.text,
  score: Number(score.toPrecision(4)),
  time: isoTime(memory.time),
  ...(memory.entity !== undefined && { entity: memory.entity }),
  ...(memory.supersededBy !== undefined && { superseded_by: memory.supersededBy }),
});

@Injectable()
export class Recaller {
  private readonly uses = new Batcher<{ ids: string[]; retentionDays: number }>(async (uses) => {
    for (const [days, alike] of Map.groupBy(uses, ({ retentionDays }) => retentionDays))
      await this.store.markUsed(
        alike.flatMap(({ ids }) => ids),
        days,
      );
  });

  constructor(
    private readonly store: MemoryStore,
    private readonly indexes: Indexes,
    private readonly embeddings: Embeddings,
    private readonly lifecycle: Lifecycle,
  ) {}

  /** `wordsOnly` says that there is an embedding model, and that it did not answer in time. */
  async recall(
    caller: Caller,
    revision: Revision,
    { query, limit, entity, history, except, embedWithinMs }: Recall,
  ): Promise<{ memories: RecalledMemory[]; wordsOnly: boolean }> {
    const settings = revision.settings.memory;
    const embedded = await this.embeddings.ofQuery(query, embedWithinMs);
    const wordsOnly = embedded === 'missed';
    const vector = wordsOnly ? undefined : embedded.vector;
    const index = await this.indexes.of(ownerOf(caller));

    const held = revision.scopesOf(caller);
    const seesAll = held.has(MEMORY_SCOPE);
    const shows = ({ id, kind, agent, scopes, supersededBy }: StoredMemory) =>
      (history === true || supersededBy === undefined) &&
      (seesAll || (kind !== 'fact' && agent === caller.agent)) &&
      (scopes?.every((scope) => held.has(scope)) ?? true) &&
      !except?.has(id);
    const search = {
      query,
      vector,
      entity,
      shows,
      limit: limit ?? settings.recall,
      halfLifeDays: settings.half_life_days,
    };
    const memories = rank(index, search, Date.now()).map(present);

    if (memories.length) {
      const use = { ids: memories.map(({ id }) => id), retentionDays: settings.retention_days };
      this.lifecycle.spawn('marking memories as used', this.uses.add(use));
    }
    return { memories, wordsOnly };
  }
}
