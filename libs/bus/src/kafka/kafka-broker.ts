import './patches/index.ts';
import { type Lifecycle, Outage } from '@reach/runtime';
import { log } from '@reach/telemetry';
import kafkajs, { type Admin, type Kafka, type KafkaConfig, type logCreator, type Producer } from 'kafkajs';
import type { OutgoingRecord, Subscription } from '../broker.ts';
import { MissingTopic } from '../topic-settings.ts';
import { GroupConsumer } from './group-consumer.ts';
import { StickyPartitioner } from './partitioner.ts';
import { isRefusedForGood, produceBatcher } from './produce-batcher.ts';
import { TopicAdmin } from './topic-admin.ts';
import { TopicReader } from './topic-reader.ts';

export interface KafkaSettings extends Pick<KafkaConfig, 'ssl' | 'sasl'> {
  brokers: string[];
  /** For the topics that are created here. */
  partitions: number;
}

// kafkajs reports each step of a rebalance or a retry as an error. Only a crash is news.
const toOwnLog: logCreator =
  () =>
  ({ namespace, log: { message, error } }) =>
    log[message.startsWith('Crash') ? 'warn' : 'debug']({ kafkajs: namespace, cause: error as unknown }, message);

export class KafkaBroker {
  private readonly kafka: Kafka;
  private readonly admin: Admin;
  private readonly producer: Producer;
  private readonly topicAdmin: TopicAdmin;
  private readonly consumers = new Map<string, GroupConsumer>();
  private readonly partitioner = new StickyPartitioner();
  private readonly outage = new Outage('Kafka');
  private readonly outgoing = produceBatcher<OutgoingRecord>((records) => this.flush(records));

  constructor(
    { partitions, ...connection }: KafkaSettings,
    private readonly lifecycle: Lifecycle,
  ) {
    this.kafka = new kafkajs.Kafka({
      ...connection,
      clientId: 'agent-reach',
      connectionTimeout: 10_000,
      logLevel: kafkajs.logLevel.WARN,
      logCreator: toOwnLog,
      retry: { initialRetryTime: 100, maxRetryTime: 2000, retries: 5, factor: 0.2, multiplier: 2 },
    });
    this.admin = this.kafka.admin();
    // kafkajs's idempotent producer can drop a message after a lost acknowledgement. A copy does no harm here.
    this.producer = this.kafka.producer({
      idempotent: false,
      allowAutoTopicCreation: false,
      createPartitioner: () => this.partitioner.choose,
    });
    this.topicAdmin = new TopicAdmin(this.admin, partitions);
  }

  get alive(): boolean {
    return this.consumers.values().every(({ dead }) => !dead);
  }

  get ready(): boolean {
    return !this.outage.ongoing && this.consumers.values().every(({ joined }) => joined);
  }

  async connect(): Promise<void> {
    await Promise.all([this.admin.connect(), this.producer.connect()]);
  }

  /** Every broker, not only those to start from. None during an outage, which isn't waited for. */
  async advertisedHosts(): Promise<{ host: string; port: number }[]> {
    return (
      (await (this.outage.ongoing ? undefined : this.admin.describeCluster().catch(() => undefined)))?.brokers ?? []
    );
  }

  async ensureTopics(topics: string[]): Promise<void> {
    await Promise.all(topics.map((topic) => this.topicAdmin.ensure(topic)));
  }

  /** Records after the group's committed offsets. */
  async lagOf(groupId: string, topic: string): Promise<number> {
    const [ends, [committed]] = await Promise.all([
      this.admin.fetchTopicOffsets(topic),
      this.admin.fetchOffsets({ groupId, topics: [topic] }),
    ]);
    const offsets = new Map(committed?.partitions.map(({ partition, offset }) => [partition, Number(offset)]));
    return ends.reduce(
      (sum, { partition, low, high }) =>
        sum + Math.max(0, Number(high) - Math.max(Number(low), offsets.get(partition) ?? 0)),
      0,
    );
  }

  /** Of each topic whose offsets this process commits. */
  ownLags(): Promise<{ group: string; topic: string; lag: number }[]> {
    const committing = [...this.consumers].filter(([, { subscription }]) => !subscription.newOnly);
    return Promise.all(
      committing.flatMap(([group, { topics }]) =>
        topics.map(async (topic) => ({ group, topic, lag: await this.lagOf(group, topic) })),
      ),
    );
  }

  /** False while one is missing that this process may not create. */
  async hasTopics(topics: string[]): Promise<boolean> {
    try {
      await this.ensureTopics(topics);
      return true;
    } catch (error) {
      if (error instanceof MissingTopic) return false;
      throw error;
    }
  }

  /** For an operator's look at what was written earlier. Its groups' names start with the prefix. */
  reader(groupPrefix: string): TopicReader {
    return new TopicReader(this.kafka, this.admin, this.producer, groupPrefix);
  }

  /** Resolves when all in-sync replicas have the record. Throws Unavailable if that is worth trying again. */
  produce(record: OutgoingRecord): Promise<void> {
    if (this.topicAdmin.isEnsured(record.topic)) return this.outgoing.add(record);
    return this.topicAdmin.ensure(record.topic).then(
      () => this.outgoing.add(record),
      (error: unknown) => {
        // One tenant's missing topic must not make the process unready for the others.
        throw error instanceof MissingTopic ? error : this.outage.begin(error);
      },
    );
  }

  /** kafkajs can't change a running subscription, so a group whose topics change gets a new consumer. */
  async consume(topics: string[], subscription: Subscription): Promise<void> {
    const current = this.consumers.get(subscription.group);
    if (current?.topics.join() === topics.join()) return;
    this.consumers.delete(subscription.group);
    await current?.close();
    if (!topics.length) return;
    const consumer = new GroupConsumer(this.kafka, this.admin, topics, subscription, this.lifecycle);
    consumer.onCrash(() => void this.topicAdmin.restoreDeleted().catch(() => {}));
    this.consumers.set(subscription.group, consumer);
    try {
      await consumer.start(subscription.newOnly ? await this.topicAdmin.endsOf(topics) : []);
    } catch (error) {
      this.consumers.delete(subscription.group);
      await consumer.close();
      throw error;
    }
  }

  /** Call it once handlers have drained. It commits their offsets and leaves the groups. */
  async close(): Promise<void> {
    await Promise.allSettled(this.consumers.values().map((consumer) => consumer.close()));
    await Promise.allSettled([this.producer.disconnect(), this.admin.disconnect()]);
  }

  private async flush(records: OutgoingRecord[]): Promise<void> {
    const topicMessages = [...Map.groupBy(records, ({ topic }) => topic)].map(([topic, messages]) => ({
      topic,
      messages,
    }));
    this.partitioner.moveOn();
    try {
      await this.producer.sendBatch({ acks: -1, topicMessages });
      this.outage.end();
    } catch (error) {
      if (isRefusedForGood(error)) throw error;
      await this.topicAdmin.restoreDeleted().catch(() => {});
      throw this.outage.begin(error);
    }
  }
}
