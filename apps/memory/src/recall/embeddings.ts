import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { MINUTE_MS, SECOND_MS } from '@reach/contracts';
import { Lifecycle } from '@reach/runtime';
import { Embedder, type Vector } from '@reach/search';
import { Health } from '@reach/telemetry';
import type { Embedding } from '../memories/memory.ts';
import { MemoryStore } from '../storage/memory.store.ts';
import { UpkeepStore } from '../storage/upkeep.store.ts';
import { queryVector } from './query-vector.ts';

const BATCH = 32;

/** The embedder logs its own failures. */
function inTime<T>(withinMs: number, work: Promise<T>): Promise<T | 'missed'> {
  const { promise, resolve } = Promise.withResolvers<T | 'missed'>();
  const timer = setTimeout(() => resolve('missed'), withinMs).unref();
  work.then(resolve, () => resolve('missed'));
  return promise.finally(() => clearTimeout(timer));
}

/** Gives every memory a vector from the present model, and makes nobody wait long for one. */
@Injectable()
export class Embeddings implements OnApplicationBootstrap {
  constructor(
    private readonly embedder: Embedder,
    private readonly store: MemoryStore,
    private readonly upkeep: UpkeepStore,
    private readonly health: Health,
    private readonly lifecycle: Lifecycle,
  ) {}

  onApplicationBootstrap(): void {
    const { model } = this.embedder;
    if (!model) return;
    // A model that fails leaves recall to the words, which is no reason to take the process out of service.
    let hasTried = false;
    this.health.add('ready', "memory's embedding model", () => hasTried);
    void inTime(10 * MINUTE_MS, this.embedder.profile()).then(() => (hasTried = true));
    this.lifecycle.every('finding vectors of other models', MINUTE_MS, () => this.upkeep.queueOtherModels(model));
    this.lifecycle.every('embedding memories', SECOND_MS, () => this.embedWaiting(model));
  }

  ofQuery(query: string, withinMs: number): Promise<{ vector?: Vector } | 'missed'> {
    return inTime(
      withinMs,
      queryVector(this.embedder, query).then((vector) => ({ vector })),
    );
  }

  /** Nothing if there is no model, or it fails or is slow. */
  async ofMemory(text: string, withinMs: number): Promise<Embedding | undefined> {
    const { model } = this.embedder;
    if (!model) return undefined;
    const vectors = await inTime(withinMs, this.embedder.embed([text], 'passage'));
    return vectors === 'missed' ? undefined : { model, vector: vectors[0]! };
  }

  private async embedWaiting(model: string): Promise<boolean> {
    const waiting = await this.upkeep.takeUnembedded(BATCH);
    const vectors = await this.embedder.embed(
      waiting.map(({ text }) => text),
      'passage',
    );
    const embedded = waiting.map(({ id, owner }, at) => ({ id, owner, model, vector: vectors[at]! }));
    for (const [id, own] of Map.groupBy(embedded, ({ owner }) => owner))
      await this.store.change(id, (owner) => owner.setEmbeddings(own));
    return waiting.length === BATCH;
  }
}
