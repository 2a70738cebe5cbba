import '../../libs/bus/src/kafka/patches/kafkajs-fixes.ts';
import kafkajs from 'kafkajs';
import { until } from './waiting.ts';

export const BROKERS = process.env.REACH_KAFKA_BROKERS;

export const callEvent = (id: string, data: object) => ({
  specversion: '1.0',
  id,
  source: 'test',
  type: 'reach.call',
  data,
});

/** A tenant team's view of the broker. */
export async function connectKafka() {
  const kafka = new kafkajs.Kafka({
    brokers: [BROKERS],
    logLevel: kafkajs.logLevel.NOTHING,
    retry: { retries: 8, initialRetryTime: 100 },
  });
  const producer = kafka.producer({
    createPartitioner: kafkajs.Partitioners.DefaultPartitioner,
    allowAutoTopicCreation: false,
  });
  const admin = kafka.admin();
  await Promise.all([producer.connect(), admin.connect()]);
  const clients = [producer, admin];
  const readers = new Map();

  async function subscribe(topic: string, onMessage) {
    const consumer = kafka.consumer({
      groupId: crypto.randomUUID(),
      maxWaitTimeInMs: 300,
      allowAutoTopicCreation: false,
    });
    clients.push(consumer);
    await until(`the topic ${topic}`, () => consumer.subscribe({ topic, fromBeginning: true }).then(() => true));
    await consumer.run({ autoCommit: false, eachBatch: async ({ batch }) => batch.messages.forEach(onMessage) });
  }

  async function startReading(topic: string) {
    const records = [];
    await subscribe(topic, ({ key, value, headers }) =>
      records.push({ key: key?.toString(), headers, bytes: value.toString(), ...JSON.parse(value) }),
    );
    return records;
  }

  return {
    admin,
    producer,
    /** What `close` disconnects. */
    clients,
    subscribe,
    send: (topic: string, messages: object[], compression?: number) => producer.send({ topic, messages, compression }),
    /** A list that grows with the topic's events, from its beginning. */
    read: (topic: string) => readers.get(topic) ?? readers.set(topic, startReading(topic)).get(topic),
    /** How many records of the topic the group has not committed. */
    async lag(groupId: string, topic: string) {
      const [ends, [{ partitions }]] = await Promise.all([
        admin.fetchTopicOffsets(topic),
        admin.fetchOffsets({ groupId, topics: [topic] }),
      ]);
      const committed = (partition) =>
        Math.max(0, Number(partitions.find((one) => one.partition === partition).offset));
      return ends.reduce((sum, { partition, high }) => sum + Number(high) - committed(partition), 0);
    },
    close: () => Promise.all(clients.map((client) => client.disconnect())),
  };
}
