import { prototypeOf } from './kafkajs-modules.ts';

export interface Metadata {
  topicMetadata: { topic: string; partitionMetadata: unknown[] }[];
}

export interface BrokerPool {
  metadata: Metadata | null;
  metadataExpireAt: number | null;
  refreshMetadataIfNecessary: (this: BrokerPool, topics: string[]) => Promise<void>;
}

/** Has kafkajs keep its metadata until that expires, if it is enough for the topics that are asked about. */
export function keepMetadataIf(isEnough: (pool: BrokerPool, topics: string[]) => boolean): void {
  const prototype = prototypeOf<BrokerPool>('cluster/brokerPool');
  const refresh = prototype.refreshMetadataIfNecessary;
  prototype.refreshMetadataIfNecessary = function (topics) {
    const isFresh = this.metadata && Date.now() <= (this.metadataExpireAt ?? 0);
    return isFresh && isEnough(this, topics) ? Promise.resolve() : refresh.call(this, topics);
  };
}
