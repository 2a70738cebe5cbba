// A tenant that dumps its requests, in a process of its own so that it delays none of the calls that are timed.
import { once } from 'node:events';
import { callEvent, connectKafka } from '../support/kafka.ts';
import { times } from '../support/waiting.ts';

const BATCH = 500;

process.on('disconnect', () => process.exit());
const kafka = await connectKafka();
process.send('ready');
const [{ topic, token, count }] = await once(process, 'message');

const headers = { authorization: `Bearer ${token}` };
for (let sent = 0; sent < count; sent += BATCH) {
  const messages = times(Math.min(BATCH, count - sent), (n) => ({
    headers,
    value: JSON.stringify(callEvent(`d-${sent + n}`, { tool: 'refunds' })),
  }));
  await kafka.send(topic, messages);
}
process.exit();
