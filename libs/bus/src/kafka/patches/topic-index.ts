// kafkajs searches its list of topics once for each topic, at every fetch and every send. That grows with the square
// of the number of tenants.
import { type BrokerPool, keepMetadataIf, type Metadata } from './broker-pool.ts';
import { prototypeOf } from './kafkajs-modules.ts';

interface Cluster {
  brokerPool: BrokerPool;
  findTopicPartitionMetadata: (this: Cluster, topic: string) => unknown[];
}

const cluster = prototypeOf<Cluster>('cluster');
const indexes = new WeakMap<Metadata, Map<string, unknown[]>>();

/** A refresh replaces the metadata whole. */
function partitionsOf({ metadata }: BrokerPool, name: string): unknown[] | undefined {
  if (!metadata) return undefined;
  if (!indexes.has(metadata))
    indexes.set(metadata, new Map(metadata.topicMetadata.map((one) => [one.topic, one.partitionMetadata])));
  return indexes.get(metadata)?.get(name);
}

const { findTopicPartitionMetadata } = cluster;
cluster.findTopicPartitionMetadata = function (topic) {
  return partitionsOf(this.brokerPool, topic) ?? findTopicPartitionMetadata.call(this, topic);
};

keepMetadataIf((pool, topics) => topics.every((topic) => partitionsOf(pool, topic)));
