import { isTransient } from './failures.ts';

export interface BatchLimits<Item> {
  maxItems?: number;
  maxBytes?: number;
  bytesOf?: (item: Item) => number;
  /** Whether a failed batch is worth splitting. By default, unless a server is away. */
  blamesAnItem?: (error: unknown) => boolean;
}

interface Entry<Item, Answer> {
  item: Item;
  resolve: (answer: Answer) => void;
  reject: (error: unknown) => void;
}

/**
 * Keeps one flush in flight and gathers behind it, so an idle system answers at once and a busy one batches by itself.
 * `flush` returns one answer per item, in order, or nothing.
 */
export class Batcher<Item, Answer = void> {
  private readonly waiting: Entry<Item, Answer>[] = [];
  private flushing = false;

  constructor(
    private readonly flush: (items: Item[]) => Promise<Answer[] | void>,
    private readonly limits: BatchLimits<Item> = {},
  ) {}

  add(item: Item): Promise<Answer> {
    return new Promise((resolve, reject) => {
      this.waiting.push({ item, resolve, reject });
      if (!this.flushing) this.flushSoon();
    });
  }

  /** Waits out this turn of the event loop, so that all that it brings shares a batch. */
  private flushSoon(): void {
    this.flushing = true;
    setImmediate(() => {
      void this.settle(this.nextBatch()).then(() => {
        this.flushing = false;
        if (this.waiting.length) this.flushSoon();
      });
    });
  }

  private nextBatch(): Entry<Item, Answer>[] {
    const { maxItems = 1000, maxBytes = Infinity, bytesOf } = this.limits;
    let count = 0;
    let bytes = 0;
    for (const { item } of this.waiting) {
      bytes += bytesOf?.(item) ?? 0;
      if (count === maxItems || (count > 0 && bytes > maxBytes)) break;
      count++;
    }
    return this.waiting.splice(0, count);
  }

  private async settle(batch: Entry<Item, Answer>[]): Promise<void> {
    try {
      const answers = await this.flush(batch.map(({ item }) => item));
      batch.forEach(({ resolve }, index) => resolve((answers ? answers[index] : undefined) as Answer));
    } catch (error) {
      const isWorthSplitting = batch.length > 1 && (this.limits.blamesAnItem?.(error) ?? !isTransient(error));
      if (!isWorthSplitting) return batch.forEach(({ reject }) => reject(error));
      // One bad item must not fail its neighbours.
      const half = batch.length >> 1;
      await this.settle(batch.slice(0, half));
      await this.settle(batch.slice(half));
    }
  }
}
