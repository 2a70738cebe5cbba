import { kafkajsModule, prototypeOf, replaceProtocolModule } from './kafkajs-modules.ts';

interface Cluster {
  metadata: (this: Cluster, options?: { topics?: string[] }) => Promise<unknown>;
}

interface BrokerPool {
  metadata: object | null;
  metadataExpireAt: number | null;
  refreshMetadataIfNecessary: (this: BrokerPool, topics: string[]) => Promise<void>;
}

type MetadataRequest = (fields: { topics: string[] }) => { encode: () => Promise<unknown> };
type Encoder = new () => { writeInt32(value: number): { writeBoolean(value: boolean): unknown } };

/** No topic can have this name. */
const NO_TOPICS = '(none)';

const prototype = prototypeOf<Cluster>('cluster');
const { metadata } = prototype;

// describeCluster asks for no topics, which kafkajs sends as all. Decoding thousands of partitions stalls the process.
prototype.metadata = function (options) {
  return metadata.call(this, options?.topics?.length === 0 ? { topics: [NO_TOPICS] } : options);
};

const brokerPool = prototypeOf<BrokerPool>('cluster/brokerPool');
const { refreshMetadataIfNecessary } = brokerPool;

// A refresh for no topics would take the known ones away from the requests that are under way.
brokerPool.refreshMetadataIfNecessary = function (topics) {
  const knowsBrokers = this.metadata && Date.now() <= (this.metadataExpireAt ?? 0);
  return topics[0] === NO_TOPICS && knowsBrokers ? Promise.resolve() : refreshMetadataIfNecessary.call(this, topics);
};

replaceProtocolModule<MetadataRequest>('requests/metadata/v4/request', (original) => (fields) => {
  if (fields.topics[0] !== NO_TOPICS) return original(fields);
  const encoder = new (kafkajsModule('protocol/encoder') as Encoder)();
  return { ...original(fields), encode: async () => encoder.writeInt32(0).writeBoolean(false) };
});
