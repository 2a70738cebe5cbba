import { Outage } from '@reach/runtime';
import type { Redis } from 'ioredis';
import type { Counters } from './counters.ts';
import { RedisCounters } from './redis-counters.ts';
import { RedisScratch, type Scratch } from './scratch.ts';
import { RedisSignals, type Signals } from './signals.ts';

/** Starts without Redis if it is away, and keeps trying to connect. */
export async function connectRedis(
  url: string,
  prefix: string,
): Promise<{ counters: Counters; scratch: Scratch; signals: Signals; close(): void }> {
  const ioredis = await import('ioredis');
  const outage = new Outage('Redis');
  const connect = async (): Promise<Redis> => {
    const redis = new ioredis.Redis(url, {
      lazyConnect: true,
      // A command that is queued or resent would stall a call, or count it twice.
      enableOfflineQueue: false,
      autoResendUnfulfilledCommands: false,
      maxRetriesPerRequest: 0,
      commandTimeout: 1000,
      socketTimeout: 3000,
      retryStrategy: (attempt) => Math.min(100 * attempt, 1000),
    });
    redis.on('error', (error) => outage.begin(error)).on('ready', () => outage.end());
    await redis.connect().catch(() => {});
    return redis;
  };
  const [commands, subscriber] = await Promise.all([connect(), connect()]);
  return {
    counters: new RedisCounters(commands, prefix),
    scratch: new RedisScratch(commands, prefix),
    signals: new RedisSignals(commands, subscriber, prefix),
    close: () => [commands, subscriber].forEach((redis) => redis.disconnect()),
  };
}
