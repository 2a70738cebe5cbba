// Reads new records in a fetch session, as the Java client does: each fetch names only the partitions that moved.
// kafkajs's consumer names them all, which for 100 tenants would cost the caller more than the calls do.
import kafkajs from 'kafkajs';
import { createRequire } from 'node:module';
import { BROKERS } from '../support/kafka.ts';
import { until } from '../support/waiting.ts';

const require = createRequire(import.meta.url);
const Cluster = require('kafkajs/src/cluster');
const socketFactory = require('kafkajs/src/network/socketFactory')();
const fetchRequest = require('kafkajs/src/protocol/requests/fetch').protocol({ version: 11 });

const LIMITS = { maxWaitTime: 500, minBytes: 1, maxBytes: 50 * 2 ** 20 };
const from = (partition: number, fetchOffset) => ({ partition, fetchOffset, maxBytes: 2 ** 20 });

/** For a single broker. Resolves with the function that stops it. */
export async function tailTopics(names: string[], onMessage) {
  const logger = new kafkajs.Kafka({ brokers: [], logLevel: kafkajs.logLevel.NOTHING }).logger();
  const cluster = new Cluster({
    brokers: [BROKERS],
    logger,
    socketFactory,
    connectionTimeout: 10_000,
    metadataMaxAge: 3_600_000,
    allowAutoTopicCreation: false,
  });
  await cluster.connect();
  const ends = await until('the topics', async () => {
    await cluster.addMultipleTargetTopics(names);
    const partitionsOf = (topic) =>
      cluster.findTopicPartitionMetadata(topic).map(({ partitionId }) => ({ partition: partitionId }));
    return cluster.fetchTopicsOffset(names.map((topic) => ({ topic, partitions: partitionsOf(topic) })));
  });
  const { connectionPool } = await cluster.findBroker({ nodeId: cluster.getNodeIds()[0] });
  let isStopped = false;

  function handOver({ topicName: topic, partitions }) {
    const moved = partitions.filter(({ messages }) => messages.length);
    for (const { messages } of moved) messages.forEach(onMessage);
    return {
      topic,
      partitions: moved.map(({ partition, messages }) => from(partition, Number(messages.at(-1).offset) + 1)),
    };
  }

  async function follow(topics) {
    for (let sessionId = 0, sessionEpoch = 0; !isStopped; sessionEpoch++) {
      const answer = await connectionPool.send(fetchRequest({ ...LIMITS, sessionId, sessionEpoch, topics }));
      if (answer.errorCode || !answer.sessionId) throw new Error(`No fetch session (error ${answer.errorCode}).`);
      sessionId = answer.sessionId;
      topics = answer.responses.map(handOver);
    }
  }

  const following = follow(
    ends.map(({ topic, partitions }) => ({
      topic,
      partitions: partitions.map(({ partition, offset }) => from(partition, offset)),
    })),
  );
  return async () => {
    isStopped = true;
    await following;
    await cluster.disconnect();
  };
}
