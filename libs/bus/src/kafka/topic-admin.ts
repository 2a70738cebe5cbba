import { DAY_MS, HOUR_MS, MIB, TOPIC_RETENTION_DAYS } from '@reach/contracts';
import { Batcher, getOrCreate } from '@reach/runtime';
import type { Admin, ITopicConfig, TopicPartitionOffset } from 'kafkajs';
import { setTimeout as delay } from 'node:timers/promises';

const LEADER_POLLS = 100;

function topicConfig(topic: string, partitions: number): ITopicConfig {
  const isRequests = /^[^.]+\.[^.]+\.requests$/.test(topic);
  const settings = {
    'retention.ms': topic.endsWith('-internal.replies') ? HOUR_MS : TOPIC_RETENTION_DAYS * DAY_MS,
    // Above the request limit, so that an oversized request gets a dead letter that explains it.
    'max.message.bytes': isRequests ? 2 * MIB : 16 * MIB,
    // Token expiry is judged against a time that the producer can't choose.
    ...(isRequests && { 'message.timestamp.type': 'LogAppendTime' }),
  };
  return {
    topic,
    numPartitions: partitions,
    // The broker's default.replication.factor.
    replicationFactor: -1,
    configEntries: Object.entries(settings).map(([name, value]) => ({ name, value: `${value}` })),
  };
}

/** A new topic has no leaders for a moment. */
async function onceLed<T>(request: () => Promise<T>): Promise<T> {
  for (let poll = 1; ; poll++) {
    try {
      return await request();
    } catch (error) {
      if (poll === LEADER_POLLS) throw error;
      await delay(100);
    }
  }
}

/** Creates topics on first use. Topics that exist are left as they are. */
export class TopicAdmin {
  private readonly ensured = new Map<string, Promise<void>>();
  private readonly batcher = new Batcher<string>((topics) => this.createMissing(topics));

  constructor(
    private readonly admin: Admin,
    private readonly partitions: number,
  ) {}

  ensure(topic: string): Promise<void> {
    return getOrCreate(this.ensured, topic, () =>
      this.batcher.add(topic).catch((error: unknown) => {
        this.ensured.delete(topic);
        throw error;
      }),
    );
  }

  async endsOf(topics: string[]): Promise<TopicPartitionOffset[]> {
    const ends = topics.map(async (topic) =>
      (await onceLed(() => this.admin.fetchTopicOffsets(topic))).map(({ partition, high }) => ({
        topic,
        partition,
        offset: high,
      })),
    );
    return (await Promise.all(ends)).flat();
  }

  /** kafkajs remembers every topic it used, and one that was deleted fails all its metadata requests. */
  restoreDeleted(): Promise<void> {
    return this.createMissing([...this.ensured.keys()]);
  }

  private async createMissing(topics: string[]): Promise<void> {
    const existing = new Set(await this.admin.listTopics());
    const missing = topics.filter((topic) => !existing.has(topic));
    if (!missing.length) return;
    // kafkajs's own wait for leaders fails on KRaft, where a new topic is unknown for a moment.
    await this.admin.createTopics({
      waitForLeaders: false,
      topics: missing.map((topic) => topicConfig(topic, this.partitions)),
    });
    await onceLed(() => this.admin.fetchTopicMetadata({ topics: missing }));
  }
}
