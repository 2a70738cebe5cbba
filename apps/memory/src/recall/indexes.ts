import { Injectable } from '@nestjs/common';
import { MIB, MINUTE_MS } from '@reach/contracts';
import { Signals } from '@reach/counters';
import { Batcher, Cache, Lifecycle } from '@reach/runtime';
import { Embedder } from '@reach/search';
import { MemoryStore } from '../storage/memory.store.ts';
import { MemoryIndex } from './memory-index.ts';

const CHANNEL = 'memory-removals';
const MAX_BYTES = 256 * MIB;
const BYTES_PER_INDEX = 2048;

interface Cached {
  index: MemoryIndex;
  version: number;
  removal?: string;
  /** Recalls that come during a refresh share the next one, since the one under way may have missed their writes. */
  refreshes: Batcher<void>;
}

/** The indexes of the owners who recall through this process. Each is checked against the database on every use. */
@Injectable()
export class Indexes {
  private readonly cache = new Cache<string, Cached>({
    maxSize: MAX_BYTES,
    sizeCalculation: ({ index }) => Math.min(MAX_BYTES, BYTES_PER_INDEX + index.bytes),
    ttl: 30 * MINUTE_MS,
    ttlAutopurge: true,
  });

  constructor(
    private readonly store: MemoryStore,
    private readonly embedder: Embedder,
    private readonly signals: Signals,
    lifecycle: Lifecycle,
  ) {
    signals.listen<string>(CHANNEL, (owner) => {
      if (this.cache.has(owner)) lifecycle.spawn('dropping forgotten memories', this.of(owner));
    });
  }

  async of(owner: string): Promise<MemoryIndex> {
    const cached = this.cache.getOrInsertComputed(owner, () => {
      const fresh: Cached = {
        index: new MemoryIndex(),
        version: 0,
        refreshes: new Batcher(() => this.refresh(owner, fresh)),
      };
      return fresh;
    });
    await cached.refreshes.add();
    // The cache measures an entry only when it comes in.
    this.cache.delete(owner);
    this.cache.set(owner, cached);
    return cached.index;
  }

  /** So that no process keeps forgotten text until the owner's next recall. */
  announceRemoval(owner: string): void {
    this.signals.broadcast(CHANNEL, owner);
  }

  private async refresh(owner: string, cached: Cached): Promise<void> {
    for (let more = true; more;) {
      const changes = await this.store.changesSince(owner, cached.version, this.embedder.model);
      if (cached.version && changes.removal !== cached.removal) cached.index.keepOnly(await this.store.idsOf(owner));
      for (const memory of changes.memories) cached.index.put(memory);
      cached.removal = changes.removal;
      cached.version = changes.memories.at(-1)?.version ?? cached.version;
      more = changes.more;
    }
  }
}
