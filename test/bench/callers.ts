// Ways to make a call or an ask and await its result. A caller acts as one identity, or as the nth of several.
import '../../libs/bus/src/kafka/patches/fast-records.ts';
import '../../libs/bus/src/kafka/patches/topic-index.ts';
import { Pool } from 'undici';
import { BROKERS, callEvent } from '../support/kafka.ts';
import { tailTopics } from './topic-tail.ts';

const headersFor = async (reach, as, type: string) => ({
  authorization: `Bearer ${await reach.token(as)}`,
  'content-type': type,
});

const eventOf = (id: string, data) => (data.tool ? callEvent(id, data) : { ...callEvent(id, data), type: 'reach.ask' });

/** It stops with the installation. */
export async function kafkaCaller(reach, as = {}) {
  const identities = [as].flat();
  const senders = await Promise.all(
    identities.map(async (one) => ({
      topic: reach.topic('requests', one.tenant),
      headers: await headersFor(reach, one, 'application/cloudevents+json'),
    })),
  );
  const waiting = new Map();
  const resultTopics = identities.map(({ tenant }) => reach.topic('results', tenant));
  const disconnect = await tailTopics(resultTopics, ({ value }) => {
    const { type, data } = JSON.parse(value.toString());
    if (type !== 'reach.result') return;
    waiting.get(data.request_id)?.(data);
    waiting.delete(data.request_id);
  });
  reach.kafka.clients.push({ disconnect });
  const { topics } = await reach.kafka.admin.fetchTopicMetadata({ topics: [senders[0].topic] });

  // As the Java and librdkafka producers do, it batches behind the send in flight, and a batch goes to one partition.
  const outgoing = [];
  let [isSending, partition] = [false, 0];
  async function flush() {
    while (outgoing.length) {
      const byTopic = Map.groupBy(outgoing.splice(0, 1000), ({ topic }) => topic);
      const topicMessages = [...byTopic].map(([topic, messages]) => ({ topic, messages }));
      partition = (partition + 1) % topics[0].partitions.length;
      await reach.kafka.producer.sendBatch({ acks: -1, topicMessages });
    }
    isSending = false;
  }
  return (data, n = 0) =>
    new Promise((resolve) => {
      const [id, { topic, headers }] = [crypto.randomUUID(), senders[n % senders.length]];
      waiting.set(id, resolve);
      outgoing.push({ topic, partition, headers, value: JSON.stringify(eventOf(id, data)) });
      if (!isSending) setImmediate(() => void flush());
      isSending = true;
    });
}

/** The package's own client, as users get it. */
export async function clientCaller(reach, [as]) {
  const { connectKafka } = await import('../../dist/client.js');
  const token = await reach.token(as);
  const client = await connectKafka({ brokers: [BROKERS], topicPrefix: reach.prefix, tenant: as.tenant, token });
  reach.kafka.clients.push({ disconnect: () => client.close() });
  return ({ tool, arguments: args, idempotency_key: idempotencyKey }) => client.call(tool, args, { idempotencyKey });
}

export async function httpCaller(reach, as = {}) {
  const headers = await Promise.all([as].flat().map((one) => headersFor(reach, one, 'application/json')));
  const pool = new Pool(reach.url);
  return async (data, n = 0) => {
    const { body } = await pool.request({
      method: 'POST',
      path: data.tool ? '/v1/calls' : '/v1/asks',
      headers: headers[n % headers.length],
      body: JSON.stringify({ id: crypto.randomUUID(), ...data }),
    });
    return body.json();
  };
}
