import type { Admin, Kafka, Producer } from 'kafkajs';
import { FetchedRecord } from './fetched-record.ts';

export interface StoredRecord {
  topic: string;
  partition: number;
  offset: string;
  key: Buffer | null;
  value: Buffer | null;
  headers: Record<string, string>;
}

/** The offsets of one partition, with `to` the first that is left out. */
interface Span {
  partition: number;
  from: number;
  to: number;
}

/** Reads what a topic holds already. It commits nothing, and disturbs no service's group. */
export class TopicReader {
  constructor(
    private readonly kafka: Kafka,
    private readonly admin: Admin,
    private readonly producer: Producer,
    private readonly groupPrefix: string,
  ) {}

  /** The records from that time until now. */
  async since(topic: string, time: number, take: (record: StoredRecord) => void): Promise<void> {
    const held = await this.heldIn(topic);
    const starts = await this.admin.fetchTopicOffsetsByTimestamp(topic, time);
    const startOf = (span: Span) => Number(starts.find(({ partition }) => partition === span.partition)?.offset);
    await this.read(
      topic,
      held.map((span) => ({ ...span, from: startOf(span) })),
      async (record) => take(record),
    );
  }

  /** Appends these records to their partitions again. Resolves with how many were still there. */
  async repeat(topic: string, places: { partition: number; offset: string }[]): Promise<number> {
    const wanted = new Set(places.map(({ partition, offset }) => `${partition}/${offset}`));
    const spans = (await this.heldIn(topic)).map(({ partition, from, to }) => {
      const offsets = places
        .filter((place) => place.partition === partition)
        .map(({ offset }) => Number(offset))
        .filter((offset) => offset >= from && offset < to)
        .sort((a, b) => a - b);
      return { partition, from: offsets[0] ?? 0, to: (offsets.at(-1) ?? -1) + 1 };
    });
    let repeated = 0;
    await this.read(topic, spans, async ({ partition, offset, key, value, headers }) => {
      if (!wanted.delete(`${partition}/${offset}`)) return;
      await this.producer.send({ topic, acks: -1, messages: [{ partition, key, value, headers }] });
      repeated++;
    });
    return repeated;
  }

  private async heldIn(topic: string): Promise<Span[]> {
    if (!(await this.admin.listTopics()).includes(topic))
      throw new Error(`There is no topic ${topic} that this Kafka user may see.`);
    const ends = await this.admin.fetchTopicOffsets(topic);
    return ends.map(({ partition, low, high }) => ({ partition, from: Number(low), to: Number(high) }));
  }

  private async read(topic: string, spans: Span[], take: (record: StoredRecord) => Promise<void>): Promise<void> {
    const open = new Map(spans.filter(({ from, to }) => from < to).map((span) => [span.partition, span]));
    if (!open.size) return;
    const { promise: done, resolve, reject } = Promise.withResolvers<void>();
    const consumer = this.kafka.consumer({
      groupId: this.groupPrefix + crypto.randomUUID(),
      allowAutoTopicCreation: false,
      maxWaitTimeInMs: 200,
    });
    consumer.on(consumer.events.CRASH, ({ payload }) => reject(payload.error));
    consumer.on(consumer.events.GROUP_JOIN, () => {
      for (const { partition, from } of open.values()) consumer.seek({ topic, partition, offset: `${from}` });
    });
    const reading = async () => {
      await consumer.subscribe({ topic });
      await consumer.run({
        autoCommit: false,
        eachMessage: async ({ partition, message }) => {
          const span = open.get(partition);
          if (!span) return;
          const offset = Number(message.offset);
          if (offset < span.to && message instanceof FetchedRecord) {
            const { key, value } = message;
            await take({ topic, partition, offset: message.offset, key, value, headers: message.lastHeaders() });
          }
          span.from = offset + 1;
          if (span.from >= span.to) open.delete(partition);
          if (!open.size) resolve();
        },
      });
    };
    try {
      await Promise.all([reading(), done]);
    } finally {
      await consumer.disconnect();
    }
  }
}
