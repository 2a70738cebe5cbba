import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { Catalog, type Revision } from '@reach/catalog';
import { isTransient, Lifecycle } from '@reach/runtime';
import { Embedder, type Vector } from '@reach/search';
import { Health, log } from '@reach/telemetry';
import type { SearchOptions } from './ranking/tool-index.ts';
import { ToolVectors } from './ranking/tool-vectors.ts';
import { VectorStore } from './vectors.store.ts';

const FOLLOW_MS = 500;
/** A search waits this long for the tools' vectors, and as long again for its own. */
const PATIENCE_MS = 2000;
const RETRY_MS = { first: 2000, most: 60_000 };
const MAX_QUERIES_WAITING = 256;

function unlessLate<T>(work: Promise<T>, ms: number): Promise<T | undefined> {
  const late = Promise.withResolvers<undefined>();
  const timer = setTimeout(() => late.resolve(undefined), Math.max(0, ms));
  return Promise.race([work, late.promise]).finally(() => clearTimeout(timer));
}

/** Keeps each revision's vectors, and lets a search go on without the model when that is slow or down. */
@Injectable()
export class Meanings implements OnApplicationBootstrap {
  private readonly builds = new WeakMap<Revision, { vectors: Promise<ToolVectors | undefined>; since: number }>();
  private readonly pauses = new WeakMap<Revision, number>();
  private queriesWaiting = 0;
  private restUntil = 0;
  private ready = false;

  constructor(
    private readonly catalog: Catalog,
    private readonly embedder: Embedder,
    private readonly store: VectorStore,
    private readonly health: Health,
    private readonly lifecycle: Lifecycle,
  ) {}

  onApplicationBootstrap(): void {
    if (!this.embedder.model) return;
    // Once ready, always ready: a new revision or a model's outage hits all replicas, and plain calls need neither.
    this.health.add('ready', 'tool embeddings', () => this.ready);
    this.lifecycle.every('embedding the tools', FOLLOW_MS, async () => {
      const builds = (await this.catalog.allCurrent()).map((revision) => this.buildFor(revision).vectors);
      if (!this.ready) this.ready = (await Promise.all(builds)).every(Boolean);
    });
  }

  modelFor(revision: Revision): SearchOptions<never>['model'] {
    if (!this.embedder.model) return undefined;
    return {
      vectors: () => {
        const { vectors, since } = this.buildFor(revision);
        return unlessLate(vectors, since + PATIENCE_MS - Date.now());
      },
      embed: (texts) => this.embedQuery(texts),
    };
  }

  private buildFor(revision: Revision) {
    return this.builds.getOrInsertComputed(revision, () => ({ vectors: this.build(revision), since: Date.now() }));
  }

  private async build(revision: Revision): Promise<ToolVectors | undefined> {
    try {
      const vectors = await ToolVectors.of(revision.tools, this.embedder, this.store);
      const about = {
        tenant: revision.tenant,
        model: this.embedder.model,
        reads_chinese: !vectors.profile.lacksChinese,
      };
      log.info(about, "the tools' embeddings are ready");
      return vectors;
    } catch (err) {
      if (!isTransient(err)) log.error({ err, tenant: revision.tenant }, 'embedding the tools failed');
      const pauseMs = this.pauses.get(revision) ?? RETRY_MS.first;
      this.pauses.set(revision, Math.min(2 * pauseMs, RETRY_MS.most));
      setTimeout(() => this.builds.delete(revision), pauseMs).unref();
      return undefined;
    }
  }

  private async embedQuery(texts: string[]): Promise<Vector[] | undefined> {
    if (Date.now() < this.restUntil || this.queriesWaiting >= MAX_QUERIES_WAITING) return undefined;
    this.queriesWaiting++;
    const embedding = this.embedder
      .embed(texts, 'query')
      // The embedder has logged why.
      .catch(() => undefined)
      .finally(() => this.queriesWaiting--);
    const vectors = await unlessLate(embedding, PATIENCE_MS);
    if (!vectors) this.restUntil = Date.now() + RETRY_MS.first;
    return vectors;
  }
}
