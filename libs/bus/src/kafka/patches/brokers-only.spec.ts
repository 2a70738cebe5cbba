import './brokers-only.ts';
import { createRequire } from 'node:module';

const require = createRequire(import.meta.url);
const [Cluster, BrokerPool] = [require('kafkajs/src/cluster'), require('kafkajs/src/cluster/brokerPool')];

it.each([
  ['leaves the known topics alone', Infinity, []],
  ['refreshes expired metadata, without topics', 1, [['(none)']]],
])('asking for the brokers %s', async (_, metadataExpireAt, expected) => {
  const refreshed = [];
  const brokerPool = {
    __proto__: BrokerPool.prototype,
    metadata: { topicMetadata: [{ topic: 'a' }] },
    metadataExpireAt,
    refreshMetadata: (topics) => refreshed.push(topics),
    withBroker: (use) => use({ broker: { metadata: (topics) => topics } }),
  };
  const asked = await Cluster.prototype.metadata.call({ brokerPool, retrier: (work) => work() }, { topics: [] });
  expect([asked, refreshed]).toEqual([['(none)'], expected]);
});
