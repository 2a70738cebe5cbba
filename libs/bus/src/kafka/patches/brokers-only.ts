import { keepMetadataIf } from './broker-pool.ts';
import { kafkajsModule, prototypeOf, replaceProtocolModule } from './kafkajs-modules.ts';

interface Cluster {
  metadata: (this: Cluster, options?: { topics?: string[] }) => Promise<unknown>;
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

// A refresh for no topics would take the known ones away from the requests that are under way.
keepMetadataIf((_pool, topics) => topics[0] === NO_TOPICS);

replaceProtocolModule<MetadataRequest>('requests/metadata/v4/request', (original) => (fields) => {
  if (fields.topics[0] !== NO_TOPICS) return original(fields);
  const encoder = new (kafkajsModule('protocol/encoder') as Encoder)();
  return { ...original(fields), encode: async () => encoder.writeInt32(0).writeBoolean(false) };
});
