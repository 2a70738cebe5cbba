import type { BrokerPool } from './broker-pool.ts';
import { prototypeOf } from './kafkajs-modules.ts';

interface ConsumerGroup {
  cluster: { brokerPool: BrokerPool };
  /** Each join makes a new one. */
  partitionsPerSubscribedTopic: object | null;
  checked?: { metadata: object | null; assigned: object | null };
  checkForStaleAssignment: (this: ConsumerGroup) => void;
}

// Before every fetch, kafkajs sorts and compares the partitions of all topics. They change only with the metadata.
const prototype = prototypeOf<ConsumerGroup>('consumer/consumerGroup');
const { checkForStaleAssignment } = prototype;
prototype.checkForStaleAssignment = function () {
  const [{ metadata }, assigned] = [this.cluster.brokerPool, this.partitionsPerSubscribedTopic];
  if (this.checked?.metadata === metadata && this.checked.assigned === assigned) return;
  checkForStaleAssignment.call(this);
  this.checked = { metadata, assigned };
};
