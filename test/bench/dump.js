// A tenant that dumps its requests. It would be on another machine, so it prepares them before anything is timed.
import { once } from 'node:events';
import '../../libs/bus/src/kafka/patches/fast-records.ts';
import { callEvent, connectKafka } from '../support/kafka.ts';
import { times } from '../support/waiting.ts';

const BATCH = 500;

process.on('disconnect', () => process.exit());
const kafka = await connectKafka();
process.send('connected');

const [{ topic, token, count }] = await once(process, 'message');
const headers = { authorization: `Bearer ${token}` };
const messages = times(count, (n) => ({ headers, value: JSON.stringify(callEvent(`d-${n}`, { tool: 'refunds' })) }));
process.send('ready');

await once(process, 'message');
while (messages.length) await kafka.send(topic, messages.splice(0, BATCH));
process.exit();
