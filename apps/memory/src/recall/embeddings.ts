import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { MINUTE_MS, SECOND_MS } from '@reach/contracts';
import { Lifecycle } from '@reach/runtime';
import { Embedder, type Vector } from '@reach/search';
import { Health } from '@reach/telemetry';
import type { Embedding } from '../memories/memory.ts';
import { MemoryStore } from '../storage/memory.store.ts';
import { UpkeepStore } from '../storage/upkeep.store.ts';

const BATCH = 32;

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

  get hasModel(): boolean {
    return this.embedder.model !== undefined;
  }

  onApplicationBootstrap(): void {
    const { model } = this.embedder;
    if (!model) return;
    // A model that fails leaves recall to the words, which is no reason to take the process out of service.
    let hasTried = false;
    this.health.add('ready', "memory's embedding model", () => hasTried);
    void this.ofQuery('ready', 10 * MINUTE_MS).then(() => (hasTried = true));
    this.lifecycle.every('finding vectors of other models', MINUTE_MS, () => this.upkeep.queueOtherModels(model));
    this.lifecycle.every('embedding memories', SECOND_MS, () => this.embedWaiting(model));
  }

  /** Nothing if there is no model, or it fails or is slow. */
  ofQuery(query: string, withinMs: number): Promise<Vector | undefined> {
    return this.embed(query, 'query', withinMs);
  }

  async ofMemory({ text }: { text: string }, withinMs: number): Promise<Embedding | undefined> {
    const vector = await this.embed(text, 'passage', withinMs);
    return vector && { model: this.embedder.model!, vector };
  }

  private async embed(text: string, role: 'query' | 'passage', withinMs: number): Promise<Vector | undefined> {
    if (!this.hasModel) return undefined;
    const { promise, resolve } = Promise.withResolvers<Vector | undefined>();
    const timer = setTimeout(() => resolve(undefined), withinMs).unref();
    this.embedder.embed([text], role).then(
      ([vector]) => resolve(vector),
      () => resolve(undefined),
    );
    return promise.finally(() => clearTimeout(timer));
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
