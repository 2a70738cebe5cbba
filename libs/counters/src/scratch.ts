import type { Redis } from 'ioredis';
import { LRUCache } from 'lru-cache';

/** Texts that expire, and may be lost before then. No method fails. */
export abstract class Scratch {
  abstract set(key: string, text: string, ttlMs: number): Promise<void>;
  abstract get(key: string): Promise<string | undefined>;
  abstract delete(key: string): Promise<void>;
}

const MAX_CHARACTERS = 32_000_000;

export class MemoryScratch extends Scratch {
  private readonly texts = new LRUCache<string, string>({
    maxSize: MAX_CHARACTERS,
    sizeCalculation: (text, key) => text.length + key.length,
    ttlAutopurge: true,
  });

  async set(key: string, text: string, ttlMs: number): Promise<void> {
    this.texts.set(key, text, { ttl: ttlMs });
  }

  async get(key: string): Promise<string | undefined> {
    return this.texts.get(key);
  }

  async delete(key: string): Promise<void> {
    this.texts.delete(key);
  }
}

export class RedisScratch extends Scratch {
  constructor(
    private readonly redis: Redis,
    private readonly prefix: string,
  ) {
    super();
  }

  async set(key: string, text: string, ttlMs: number): Promise<void> {
    await this.redis.set(this.named(key), text, 'PX', ttlMs).catch(() => {});
  }

  async get(key: string): Promise<string | undefined> {
    return (await this.redis.get(this.named(key)).catch(() => null)) ?? undefined;
  }

  async delete(key: string): Promise<void> {
    await this.redis.del(this.named(key)).catch(() => {});
  }

  private named(key: string): string {
    return `${this.prefix}:scratch:${key}`;
  }
}
