import { setTimeout as delay } from 'node:timers/promises';
import { prototypeOf } from './kafkajs-modules.ts';

interface ConsumerGroup {
  assigned(): { partitions: number[] }[];
  /** By broker. */
  nextFetchAt?: Map<number, number>;
  fetch: (this: ConsumerGroup, nodeId: number) => Promise<{ messages: unknown[] }[]>;
}

const SPACE_MS = { perPartition: 0.06, most: 100 };
/** More than one tenant has, so that neither a quiet system nor one tenant's backlog is slowed. */
const BUSY_PARTITIONS = 16;

// A fetch costs the broker and kafkajs by the partitions that are read, however few have a record.
const prototype = prototypeOf<ConsumerGroup>('consumer/consumerGroup');
const { fetch } = prototype;
prototype.fetch = async function (nodeId) {
  const nextFetchAt = (this.nextFetchAt ??= new Map<number, number>());
  const earlyMs = (nextFetchAt.get(nodeId) ?? 0) - performance.now();
  if (earlyMs >= 1) await delay(earlyMs);
  const startedAt = performance.now();
  const batches = await fetch.call(this, nodeId);
  if (batches.filter(({ messages }) => messages.length).length >= BUSY_PARTITIONS) {
    const partitions = this.assigned().reduce((sum, topic) => sum + topic.partitions.length, 0);
    nextFetchAt.set(nodeId, startedAt + Math.min(partitions * SPACE_MS.perPartition, SPACE_MS.most));
  }
  return batches;
};
