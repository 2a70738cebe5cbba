import { createRequire } from 'node:module';
import { replaceProtocolModule } from './kafkajs-modules.ts';

interface Cluster {
  metadata: (this: Cluster, options?: { topics?: string[] }) => Promise<unknown>;
}

type MetadataRequest = (fields: { topics: string[] }) => { encode: () => Promise<unknown> };
type Encoder = new () => { writeInt32(value: number): { writeBoolean(value: boolean): unknown } };

/** No topic can have this name. */
const NO_TOPICS = '(none)';

const require = createRequire(import.meta.url);
const { prototype } = require('kafkajs/src/cluster') as { prototype: Cluster };
const { metadata } = prototype;

// describeCluster asks for no topics, which kafkajs sends as all. Decoding thousands of partitions stalls the process.
prototype.metadata = function (options) {
  return metadata.call(this, options?.topics?.length === 0 ? { topics: [NO_TOPICS] } : options);
};

replaceProtocolModule<MetadataRequest>('requests/metadata/v4/request', (original) => (fields) => {
  if (fields.topics[0] !== NO_TOPICS) return original(fields);
  const encoder = new (require('kafkajs/src/protocol/encoder') as Encoder)();
  return { ...original(fields), encode: async () => encoder.writeInt32(0).writeBoolean(false) };
});
