import { callEvent } from './kafka.ts';

/** Asks the way that agents mainly do here: on Kafka in a cluster, and over HTTP without one. */
export async function submitAsk(reach, text: string, { as = {}, id = crypto.randomUUID(), ...more } = {}) {
  if (reach.kafka) {
    const value = JSON.stringify({ ...callEvent(id, { text, ...more }), type: 'reach.ask' });
    const headers = { authorization: `Bearer ${await reach.token(as)}` };
    await reach.kafka.send(reach.topic('requests', as.tenant), [{ value, headers }]);
  } else {
    const answer = await reach.http('POST', '/v1/asks', {
      as,
      body: { id, text, ...more },
      headers: { prefer: 'wait=0' },
    });
    if (answer.status >= 300) throw new Error(`The ask was not taken: ${answer.text}`);
  }
  return id;
}

export const ask = async (reach, text: string, options = {}) =>
  reach.result(await submitAsk(reach, text, options), options.as);

/** A function that says one thing after another in a new session. */
export function conversation(reach, as = {}) {
  const session = crypto.randomUUID();
  return Object.assign((text: string) => ask(reach, text, { session, as }), { session });
}
