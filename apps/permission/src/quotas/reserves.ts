import { Injectable } from '@nestjs/common';
import { Cache } from '@reach/runtime';
import type { Tally } from './tally.rules.ts';
import { TallyStore } from './tally.store.ts';

const BLOCKS_PER_LIMIT = 1000;
const SMALLEST_BLOCK = 10;

interface Block {
  left: number;
  until: number;
  /** The tally had no room for it. */
  refused: boolean;
}

/**
 * Spares a bulk agent's writes their round trip. A large limit is charged a block at a time and handed out from memory,
 * so a crash can bring the limit forward by a block, and never past it.
 */
@Injectable()
export class Reserves {
  private readonly blocks = new Cache<string, Promise<Block>>({ max: 50_000 });

  constructor(private readonly store: TallyStore) {}

  /** False if the call must be charged to the tally itself. */
  async take(tally: Tally & { max: number }): Promise<boolean> {
    const size = Math.floor(tally.max / BLOCKS_PER_LIMIT);
    if (size < SMALLEST_BLOCK) return false;
    const key = `${tally.key}:${tally.max}`;
    for (;;) {
      const reserving = this.blocks.getOrInsertComputed(key, () => this.reserve(key, tally, size));
      const block = await reserving;
      const isLive = performance.now() < block.until;
      if (block.refused && isLive) return false;
      if (block.left > 0 && isLive) {
        block.left--;
        return true;
      }
      if (this.blocks.get(key) === reserving) this.blocks.delete(key);
    }
  }

  private async reserve(key: string, tally: Tally, size: number): Promise<Block> {
    const askedAt = performance.now();
    try {
      const spendings = [{ ...tally, amount: `${size}` }];
      const { exceeded, leftMs } = await this.store.charge({ id: crypto.randomUUID(), spendings });
      return { left: size, until: askedAt + leftMs, refused: exceeded !== null };
    } catch (error) {
      this.blocks.delete(key);
      throw error;
    }
  }
}
