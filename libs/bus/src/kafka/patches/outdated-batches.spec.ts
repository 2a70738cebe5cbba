import './outdated-batches.ts';
import { Lifecycle } from '@reach/runtime';
import { createRequire } from 'node:module';
import { setTimeout as delay } from 'node:timers/promises';
import { until } from '../../../../../test/support/waiting.ts';
import { GroupConsumer } from '../group-consumer.ts';

const createConsumer = createRequire(import.meta.url)('kafkajs/src/consumer');

const nothing = async () => {};
const logger = { namespace: () => logger, debug() {}, info() {}, warn() {}, error() {} };

/** kafkajs's own consumer on two brokers. The first has records 0 to 3 of partition 0, and gives two in a fetch. */
function twoBrokers(hold: (offset: number) => Promise<void> | undefined) {
  let leaderMoves = false;
  const committed = {};
  const coordinator = {
    isConnected: () => true,
    joinGroup: async () => ({
      generationId: 1,
      leaderId: 'm',
      memberId: 'm',
      members: [{ memberId: 'm' }],
      groupProtocol: 'RoundRobinAssigner',
    }),
    syncGroup: async ({ groupAssignment }) => groupAssignment[0],
    offsetFetch: async ({ topics }) => ({
      responses: topics.map(({ topic, partitions }) => ({
        topic,
        partitions: partitions.map((one) => ({ ...one, offset: '0' })),
      })),
    }),
    heartbeat: nothing,
    offsetCommit: nothing,
    leaveGroup: nothing,
  };
  const first = async ({ topics }) => {
    const from = Number(topics[0].partitions[0].fetchOffset);
    await (hold(from) ?? delay(5));
    const messages = [from, from + 1].filter((offset) => offset < 4).map((offset) => ({ offset: `${offset}` }));
    return { responses: [{ topicName: 'topic', partitions: [{ partition: 0, highWatermark: '4', messages }] }] };
  };
  const second = async () => {
    await delay(5);
    if (!leaderMoves) return { responses: [] };
    leaderMoves = false;
    throw Object.assign(new Error('moved'), { type: 'NOT_LEADER_FOR_PARTITION' });
  };
  const cluster = {
    connect: nothing,
    disconnect: nothing,
    refreshMetadata: nothing,
    refreshMetadataIfNecessary: nothing,
    addMultipleTargetTopics: nothing,
    committedOffsets: () => committed,
    getNodeIds: () => ['0', '1'],
    findTopicPartitionMetadata: () => [0, 1].map((id) => ({ partitionId: id, leader: id })),
    findGroupCoordinator: async () => coordinator,
    findBroker: async ({ nodeId }) => ({ fetch: [first, second][nodeId] }),
  };
  return {
    moveLeader: () => (leaderMoves = true),
    kafka: { consumer: (options) => createConsumer({ ...options, cluster, logger }) },
  };
}

it('loses no waiting record when a leader moves during the fetch of later ones', async () => {
  const { promise: held, resolve: release } = Promise.withResolvers<void>();
  let [isHeld, joins] = [false, 0];
  const { kafka, moveLeader } = twoBrokers((offset) => (offset === 2 && (isHeld = true) ? held : undefined));
  const handled = [];
  const subscription = {
    group: 'group',
    concurrency: 10,
    allowance: () => (joins > 1 ? undefined : 0),
    handle: async ({ offset }) => void handled.push(offset),
  };
  const admin = { fetchOffsets: async () => (joins++, []) };
  const consumer = new GroupConsumer(kafka, admin, ['topic'], subscription, new Lifecycle());
  await consumer.start();
  await until('the second fetch', () => isHeld);
  moveLeader();
  await until('the second join', () => joins === 2);
  release();
  await until('the last record', () => handled.includes('3'));
  await consumer.close();
  expect(handled).toEqual(['0', '1', '2', '3']);
});
