import { Batcher } from '@reach/runtime';
import { log } from '@reach/telemetry';
import type { Admin, ITopicConfig, TopicPartitionOffset } from 'kafkajs';
import { setTimeout as delay } from 'node:timers/promises';
import { MissingTopic, topicSettings } from '../topic-settings.ts';

const LEADER_POLLS = 100;

function topicConfig(topic: string, partitions: number): ITopicConfig {
  return {
    topic,
    numPartitions: partitions,
    // The broker's default.replication.factor.
    replicationFactor: -1,
    configEntries: Object.entries(topicSettings(topic)).map(([name, value]) => ({ name, value: `${value}` })),
  };
}

const isRefusal = (error: unknown): boolean =>
  (error as { errors?: { type?: string }[] }).errors?.some(({ type }) => type === 'TOPIC_AUTHORIZATION_FAILED') ??
  false;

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
  private readonly present = new Set<string>();
  private readonly batcher = new Batcher<string, boolean>((topics) => this.createMissing(topics));
  /** As last listed. A list of all topics is dear, and a process meets its tenants one by one. */
  private listed = new Set<string>();
  private readonly awaited = new Set<string>();

  constructor(
    private readonly admin: Admin,
    private readonly partitions: number,
  ) {}

  /** Throws MissingTopic if it isn't there and the broker's ACLs forbid creating it. */
  ensure(topic: string): Promise<void> {
    return this.ensured.getOrInsertComputed(topic, () =>
      this.require(topic).catch((error: unknown) => {
        this.ensured.delete(topic);
        throw error;
      }),
    );
  }

  /** Whether `ensure` has succeeded for it. */
  isEnsured(topic: string): boolean {
    return this.present.has(topic);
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
  async restoreDeleted(): Promise<void> {
    await this.createMissing([...this.ensured.keys()]);
  }

  private async require(topic: string): Promise<void> {
    if (this.listed.has(topic) || (await this.batcher.add(topic))) {
      this.present.add(topic);
      return void this.awaited.delete(topic);
    }
    const error = new MissingTopic(topic);
    if (!this.awaited.has(topic)) log.warn({ topic }, error.message);
    this.awaited.add(topic);
    throw error;
  }

  /** Resolves with whether each is there now. */
  private async createMissing(topics: string[]): Promise<boolean[]> {
    const existing = (this.listed = new Set(await this.admin.listTopics()));
    const missing = topics.filter((topic) => !existing.has(topic));
    if (!missing.length) return topics.map(() => true);
    try {
      // kafkajs's own wait for leaders fails on KRaft, where a new topic is unknown for a moment.
      await this.admin.createTopics({
        waitForLeaders: false,
        topics: missing.map((topic) => topicConfig(topic, this.partitions)),
      });
    } catch (error) {
      if (isRefusal(error)) return topics.map((topic) => existing.has(topic));
      throw error;
    }
    await onceLed(() => this.admin.fetchTopicMetadata({ topics: missing }));
    return topics.map(() => true);
  }
}
