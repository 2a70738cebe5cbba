import './assignment-checks.ts';
import { createRequire } from 'node:module';

const ConsumerGroup = createRequire(import.meta.url)('kafkajs/src/consumer/consumerGroup');

it('compares the partitions once for each metadata, and objects to a new one until the group is joined again', () => {
  let [partitions, looks] = [[0], 0];
  const cluster = {
    brokerPool: { metadata: {} },
    findTopicPartitionMetadata: () => (looks++, partitions.map((partitionId) => ({ partitionId }))),
  };
  const group = { __proto__: ConsumerGroup.prototype, cluster, topicsSubscribed: ['a'] };
  const check = () => group.checkForStaleAssignment();
  group.partitionsPerSubscribedTopic = new Map([['a', [0]]]);
  check();
  check();
  expect(looks).toBe(1);

  [partitions, cluster.brokerPool.metadata] = [[0, 1], {}];
  expect(check).toThrow('Topic has been updated');
  expect(check).toThrow('Topic has been updated');
  group.partitionsPerSubscribedTopic = new Map([['a', [0, 1]]]);
  expect(check).not.toThrow();
});
