import { isObject, parseJson } from '@reach/contracts';
import type { Consumer, Kafka, TopicPartitionOffset } from 'kafkajs';
import type { PublishedEvent } from './events.ts';

export interface Reading {
  topics: string[];
  group: string;
  /** Where a group without offsets begins. */
  from: 'beginning' | 'now';
  /** If it throws, the event comes again. */
  handle(event: PublishedEvent): void | Promise<void>;
  /** Reading has stopped for good. */
  onCrash(error: Error): void;
}

const HEARTBEAT_MS = 3000;

function decode(value: Buffer | null): PublishedEvent | undefined {
  try {
    const event = parseJson(value?.toString() ?? '');
    return isObject(event) && isObject(event.data) ? (event as unknown as PublishedEvent) : undefined;
  } catch {
    return undefined;
  }
}

/** kafkajs looks up the end of a partition only at its first fetch, and would miss what is written before that. */
async function endsOfUnread(kafka: Kafka, { topics, group: groupId }: Reading): Promise<TopicPartitionOffset[]> {
  const admin = kafka.admin();
  try {
    await admin.connect();
    const ends = (await admin.fetchOffsets({ groupId, topics })).map(async ({ topic, partitions }) => {
      const unread = partitions.filter(({ offset }) => offset === '-1').map(({ partition }) => partition);
      const offsets = await admin.fetchTopicOffsets(topic);
      return offsets.filter(({ partition }) => unread.includes(partition)).map((end) => ({ topic, ...end }));
    });
    return (await Promise.all(ends)).flat();
  } finally {
    await admin.disconnect();
  }
}

/** Resolves once every event that is published from then on will be handled. */
export async function startReading(kafka: Kafka, reading: Reading): Promise<Consumer> {
  const consumer = kafka.consumer({ groupId: reading.group, maxWaitTimeInMs: 500, allowAutoTopicCreation: false });
  consumer.on(consumer.events.CRASH, ({ payload }) => payload.restart || reading.onCrash(payload.error));
  try {
    await consumer.subscribe({ topics: reading.topics, fromBeginning: true });
    const starts = reading.from === 'now' ? await endsOfUnread(kafka, reading) : [];
    await consumer.run({
      eachMessage: async (payload) => {
        const { topic, partition, message } = payload;
        // The first fetch may be under way before the seek below.
        const start = starts.find((one) => one.topic === topic && one.partition === partition);
        if (start && BigInt(message.offset) < BigInt(start.offset)) return;
        const event = decode(message.value);
        // Without these a slow handler would lose its partitions.
        const beating = setInterval(() => void payload.heartbeat().catch(() => {}), HEARTBEAT_MS);
        try {
          if (event) await reading.handle(event);
        } catch (cause) {
          // kafkajs stops for good at a TypeError, and delivers again after a plain Error.
          throw new Error(`The handler of an event failed: ${String(cause)}`, { cause });
        } finally {
          clearInterval(beating);
        }
      },
    });
    for (const start of starts) consumer.seek(start);
  } catch (error) {
    await consumer.disconnect();
    throw error;
  }
  return consumer;
}
