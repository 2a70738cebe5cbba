import { setTimeout as delay } from 'node:timers/promises';
import { fetchSpacingMs } from './fetch-spacing.rules.ts';
import { prototypeOf } from './kafkajs-modules.ts';

interface ConsumerGroup {
  assigned(): { partitions: number[] }[];
  /** By broker. */
  timings?: Map<number, { endedAt: number; nextAt: number }>;
  fetch: (this: ConsumerGroup, nodeId: number) => Promise<{ messages: unknown[] }[]>;
}

// A fetch costs the broker and kafkajs by the partitions that are read, however few have a record.
const prototype = prototypeOf<ConsumerGroup>('consumer/consumerGroup');
const { fetch } = prototype;
prototype.fetch = async function (nodeId) {
  this.timings ??= new Map();
  const timing = this.timings.getOrInsert(nodeId, { endedAt: 0, nextAt: 0 });
  const earlyMs = timing.nextAt - performance.now();
  if (earlyMs >= 1) await delay(earlyMs);
  const startedAt = performance.now();
  const batches = await fetch.call(this, nodeId);
  const busy = batches.filter(({ messages }) => messages.length).length;
  const assigned = this.assigned().reduce((sum, { partitions }) => sum + partitions.length, 0);
  const endedAt = performance.now();
  timing.nextAt = startedAt + fetchSpacingMs({ busy, gatheredMs: endedAt - timing.endedAt, assigned });
  timing.endedAt = endedAt;
  return batches;
};
