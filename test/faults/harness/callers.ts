import { setTimeout as delay } from 'node:timers/promises';
import { callEvent } from '../../support/kafka.ts';
import { until } from '../../support/waiting.ts';
import { now } from './record.ts';

const PATIENCE_MS = 240_000;
const RETRY_MS = 400;
const RECORDS_PER_SEND = 1000;

/** Agents and approvers. Like real ones, they send the same again until it is taken. */
export function callersOf(reach) {
  const tokens = new Map();
  const bearer = async (identity) => {
    const name = JSON.stringify(identity);
    if (!tokens.has(name)) tokens.set(name, reach.token(identity));
    return `Bearer ${await tokens.get(name)}`;
  };
  const persist = (what, attempt) =>
    until(what, () => attempt().catch((error) => delay(RETRY_MS).then(() => Promise.reject(error))), PATIENCE_MS);

  let turn = 0;
  /** Resolves with the first answer below 500, from the gateways in turn. */
  const post = (path, identity, body) =>
    persist(`an answer from ${path}`, async () => {
      const gateways = reach.running('gateway');
      const response = await fetch(gateways[turn++ % gateways.length].url + path, {
        method: 'POST',
        headers: { authorization: await bearer(identity), prefer: 'wait=2' },
        body: JSON.stringify(body),
        signal: AbortSignal.timeout(12_000),
      });
      const text = await response.text();
      if (response.status >= 500) throw new Error(text);
      return { status: response.status, text };
    });

  const produce = (topic, messages) => persist(`${topic} to take records`, () => reach.kafka.send(topic, messages));

  const recordFor = async ({ tenant, agent, id, call }) => ({
    value: JSON.stringify(callEvent(id, call)),
    headers: { authorization: await bearer({ tenant, agent }) },
  });

  async function overHttp(request) {
    const { tenant, agent, id, call } = request;
    const { status, text } = await post('/v1/calls', { tenant, agent }, { id, ...call });
    if (status >= 300) throw new Error(`${request.ref} was not taken: ${text}`);
    if (status === 200) (request.answers ??= []).push(text);
  }

  async function overKafka(requests) {
    for (const [tenant, own] of Map.groupBy(requests, (request) => request.tenant)) {
      while (own.length)
        await produce(
          reach.topic('requests', tenant),
          await Promise.all(own.splice(0, RECORDS_PER_SEND).map(recordFor)),
        );
    }
  }

  return {
    produce,
    recordFor,
    send(requests) {
      const { http = [], kafka = [] } = Object.groupBy(requests, ({ via }) => via);
      return Promise.all([...http.map(overHttp), overKafka(kafka)]);
    },

    /** Gives one verdict on a waiting request, and writes down whether it was told that this one counts. */
    async decide({ decisions }, { tenant, agent, id, ref }, approvalId, verdict) {
      const decision = { ref, verdict, at: now(), won: false, closedAs: undefined };
      decisions.push(decision);
      if (verdict === 'cancel') {
        const call = { id: `cancel-${id}`, tool: 'reach.cancel', arguments: { request_id: id } };
        await post('/v1/calls', { tenant, agent }, call);
        return;
      }
      const approver = { tenant, agent: 'console', user: `would-${verdict}`, roles: ['supervisor'] };
      const { status, text } = await post(`/v1/approvals/${approvalId}`, approver, { decision: verdict });
      if (status !== 200 && status !== 409) throw new Error(`A verdict on ${ref} got ${status}: ${text}`);
      decision.won = status === 200;
      decision.closedAs = /it was (\w+)/.exec(text)?.[1];
    },
  };
}
