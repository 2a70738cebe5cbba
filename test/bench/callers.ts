// Two ways to make a call and await its result.
import { Pool } from 'undici';
import { callEvent } from '../support/kafka.ts';

export async function kafkaCaller(reach, as = {}) {
  const headers = { authorization: `Bearer ${await reach.token(as)}`, 'content-type': 'application/cloudevents+json' };
  const waiting = new Map();
  await reach.kafka.subscribe(reach.topic('results', as.tenant), ({ value }) => {
    const { data } = JSON.parse(value);
    waiting.get(data.request_id)?.(data);
    waiting.delete(data.request_id);
  });

  // Batches behind the send in flight, as the Java and librdkafka producers do.
  const outgoing = [];
  let isSending = false;
  async function flush() {
    while (outgoing.length) await reach.kafka.send(reach.topic('requests', as.tenant), outgoing.splice(0, 1000));
    isSending = false;
  }
  return (data) =>
    new Promise((resolve) => {
      const id = crypto.randomUUID();
      waiting.set(id, resolve);
      outgoing.push({ headers, value: JSON.stringify(callEvent(id, data)) });
      if (!isSending) setImmediate(() => void flush());
      isSending = true;
    });
}

export async function httpCaller(reach, as = {}) {
  const headers = { authorization: `Bearer ${await reach.token(as)}`, 'content-type': 'application/json' };
  const pool = new Pool(reach.url);
  return async (data) => {
    const { body } = await pool.request({
      method: 'POST',
      path: '/v1/calls',
      headers,
      body: JSON.stringify({ id: crypto.randomUUID(), ...data }),
    });
    return body.json();
  };
}
