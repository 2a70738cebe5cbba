// When a partition's leader moves, kafkajs joins the group again while its fetches from other brokers go on. It then
// hands their batches over, and reads on after them, past the records that were waiting here and have been dropped.
import { prototypeOf } from './kafkajs-modules.ts';

interface ConsumerGroup {
  /** Each join makes a new one. */
  offsetManager: object;
  fetch: (this: ConsumerGroup, nodeId: number) => Promise<object[]>;
}

interface Runner {
  consumerGroup: ConsumerGroup;
  handleBatch: (this: Runner, batch: object) => Promise<void>;
}

const group = prototypeOf<ConsumerGroup>('consumer/consumerGroup');
const runner = prototypeOf<Runner>('consumer/runner');
const fetchedUnder = new WeakMap<object, object>();

const { fetch } = group;
group.fetch = async function (nodeId) {
  const { offsetManager } = this;
  const batches = await fetch.call(this, nodeId);
  for (const batch of batches) fetchedUnder.set(batch, offsetManager);
  return batches;
};

const { handleBatch } = runner;
runner.handleBatch = function (batch) {
  const isCurrent = fetchedUnder.get(batch) === this.consumerGroup.offsetManager;
  return isCurrent ? handleBatch.call(this, batch) : Promise.resolve();
};
