import './topic-index.ts';
import { createRequire } from 'node:module';

const require = createRequire(import.meta.url);
const [Cluster, BrokerPool] = [require('kafkajs/src/cluster'), require('kafkajs/src/cluster/brokerPool')];

const metadataOf = (topics) => ({
  topicMetadata: Object.entries(topics).map(([topic, partitionMetadata]) => ({ topic, partitionMetadata })),
});

it('follows each refresh of the metadata', () => {
  const brokerPool = { metadata: metadataOf({ a: [0] }) };
  const find = (topic) => Cluster.prototype.findTopicPartitionMetadata.call({ brokerPool }, topic);
  expect([find('a'), find('b')]).toEqual([[0], []]);
  brokerPool.metadata = metadataOf({ b: [0, 1] });
  expect([find('a'), find('b')]).toEqual([[], [0, 1]]);
});

it.each([
  ['fresh', {}, ['a'], []],
  ['lacks a topic', {}, ['a', 'b'], [['a', 'b']]],
  ['expired', { metadataExpireAt: 1 }, ['a'], [['a']]],
  ['absent', { metadata: null }, [], [[]]],
])('refreshes all topics unless the metadata will do: %s', async (_, state, topics, expected) => {
  const refreshed = [];
  const refreshMetadata = (names) => refreshed.push(names);
  const pool = { metadata: metadataOf({ a: [0] }), metadataExpireAt: Infinity, refreshMetadata, ...state };
  await BrokerPool.prototype.refreshMetadataIfNecessary.call(pool, topics);
  expect(refreshed).toEqual(expected);
});
