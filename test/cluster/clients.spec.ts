import { connectKafka } from '@reach/client';
import { Ajv } from 'ajv';
import { Redis } from 'ioredis';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rm } from 'node:fs/promises';
import { createInterface } from 'node:readline';
import { setImmediate } from 'node:timers/promises';
import { decide, WITH_CONSOLE } from '../support/approvals.ts';
import { answer, startBackend } from '../support/backend.ts';
import { deskFiles } from '../support/desk.ts';
import { startInstallation } from '../support/installation.ts';
import { BROKERS } from '../support/kafka.ts';
import { CLEAN_ENV, ROOT } from '../support/processes.ts';
import { installJars, installPython } from '../support/toolchains.ts';
import { times, until } from '../support/waiting.ts';
import { readTool, scratchFolder, writeTool } from '../support/workspace.ts';

const EXAMPLES = `${ROOT}examples`;

let backend, reach, folder, python, classPath;
const closers = [];
beforeAll(async () => {
  [backend, folder] = await Promise.all([startBackend(), scratchFolder()]);
  const tools = [writeTool('pay'), writeTool('held'), readTool('long')];
  const agents = { ...WITH_CONSOLE.agents, loner: { roles: ['user'], results: 'own' } };
  reach = await startInstallation(deskFiles(backend.url, { tools, agents }), {
    layout: ['gateway', 'gateway', 'router permission executor memory delivery'],
  });
  [python, classPath] = await Promise.all([
    installPython(folder, [`${EXAMPLES}/python-kafka/requirements.txt`, `${EXAMPLES}/python-mcp/requirements.txt`]),
    installJars(folder, `${EXAMPLES}/java-consumer/pom.xml`),
  ]);
}, 600_000);
afterAll(async () => {
  await Promise.all(closers.map((close) => close()));
  await Promise.all([reach?.stop(), backend.close(), rm(folder, { recursive: true })]);
});

async function kafkaClient(as = {}, options = {}) {
  const settings = { brokers: [BROKERS], tenant: 'acme', topicPrefix: reach.prefix, logLevel: 0 };
  const client = await connectKafka({ ...settings, token: () => reach.token(as), ...options });
  closers.push(() => client.close());
  return client;
}

const copiesOf = async (id) =>
  (await reach.kafka.read(reach.topic('results'))).filter(({ data }) => data.request_id === id);

/** Has a result published twice, and then a last one on the same partition. */
async function publishWithCopy(name) {
  await reach.call('long', {}, { id: name, session: name });
  await reach.submit('long', {}, { id: name, session: name });
  await until('the copy', async () => (await copiesOf(name)).length > 1);
  await reach.call('long', {}, { id: `${name}-last`, session: name });
}

describe('the TypeScript client over Kafka', () => {
  let client;
  beforeAll(async () => (client = await kafkaClient()));

  it('gives each of many calls its own result, and each agent its own under one id', async () => {
    backend.on('order.get', ({ url }) => ({ url }));
    const results = await Promise.all(times(50, (id) => client.call('order.get', { id })));
    expect(results.map(({ output }) => output.url)).toEqual(times(50, (id) => `/order.get?id=${id}`));

    const others = [await kafkaClient({ agent: 'other' }), await kafkaClient({ agent: 'loner' }, { results: 'own' })];
    const shared = await Promise.all(
      [client, ...others].map((one, id) => one.call('order.get', { id }, { id: 'same' })),
    );
    expect(shared.map(({ agent }) => agent)).toEqual(['helpdesk', 'other', 'loner']);
  });

  it('waits through an approval, asks, and acts once on a resend', async () => {
    const onProgress = ({ approval_id }) => approval_id && decide(reach, { approval_id });
    expect((await client.call('refund.create', { cents: 1 }, { onProgress })).status).toBe('succeeded');
    expect((await client.ask('where is order 7', { session: 'talk' })).session).toBe('talk');
    expect(await client.call('pay', {}, { id: 'twice' })).toEqual(await client.call('pay', {}, { id: 'twice' }));
    expect(backend.hits('pay')).toHaveLength(1);
  });

  it('throws the reason of a dead letter, and when it is closed while waiting', async () => {
    await expect(client.call('pay', { other: 1 }, { id: 'twice' })).rejects.toMatchObject({ reason: 'conflict' });
    const leaving = await kafkaClient();
    const release = backend.hold('held');
    const waiting = leaving.call('held', {}, { id: 'left' }).catch((error) => error);
    await backend.received('held');
    await leaving.close();
    expect(await waiting).toMatchObject({ reason: 'no_answer', requestId: 'left' });
    release();
  });

  it('stops waiting at its signal or its time limit, while a twin under the same id still gets the result', async () => {
    const hasty = await kafkaClient({}, { answerWithinMs: 500 });
    const [release, earlier] = [backend.hold('held'), backend.hits('held').length];
    const abort = new AbortController();
    const [aborted, twin] = [abort.signal, undefined].map((signal) =>
      client.call('held', {}, { id: 'twin', signal }).catch((error) => error),
    );
    await backend.received('held', earlier + 1);
    abort.abort('enough');
    expect(await aborted).toBe('enough');
    await expect(client.call('held', { other: 1 }, { id: 'twin' })).rejects.toMatchObject({ reason: 'conflict' });
    await expect(hasty.call('held', {}, { id: 'hasty' })).rejects.toMatchObject({ reason: 'no_answer' });
    release();
    expect((await twin).status).toBe('succeeded');
  });

  it('fails only the unsound ones of calls that are made together, and says why', async () => {
    const together = await kafkaClient({}, { token: await reach.token() });
    const calls = [[{ id: 1 }], [{ id: 'x'.repeat(3_000_000) }], [{ id: 2 }, { session: 42 }], [{ id: 3 }]];
    const ends = await Promise.allSettled(calls.map((call) => together.call('order.get', ...call)));
    expect(ends.map(({ value, reason }) => value?.status ?? reason.reason)).toEqual([
      'succeeded',
      'too_large',
      'invalid_request',
      'succeeded',
    ]);
  });

  it('sends the calls that are queued when it is closed', async () => {
    const leaving = await kafkaClient({}, { token: await reach.token() });
    await leaving.call('order.get', { id: 0 });
    const ids = times(3, (n) => `parting-${n}`);
    const calls = Promise.allSettled(ids.map((id) => leaving.call('order.get', { id: 1 }, { id })));
    await setImmediate();
    await leaving.close();
    await calls;
    for (const id of ids) expect((await reach.result(id)).status).toBe('succeeded');
  });

  it('hands a subscriber each result once, and again if its handler throws', async () => {
    const handled = [];
    let failures = 1;
    await client.subscribe({ group: `${reach.prefix}-team`, from: 'now' }, ({ data }) => {
      if (data.session !== 'copied') return;
      if (failures-- > 0) throw new TypeError('not yet');
      handled.push(data.request_id);
    });
    await publishWithCopy('copied');
    await until('the last result', () => handled.includes('copied-last'));
    expect(handled).toEqual(['copied', 'copied-last']);
  });
});

describe('the examples', () => {
  async function start(command, args, as = {}) {
    const env = {
      ...CLEAN_ENV,
      ...reach.env,
      REACH_URL: reach.url,
      REACH_TENANT: 'acme',
      REACH_TOKEN: await reach.token(as),
    };
    const child = spawn(command, args, { env });
    const lines = [];
    for (const input of [child.stdout, child.stderr]) createInterface({ input }).on('line', (line) => lines.push(line));
    closers.push(() => child.kill());
    const printed = (pattern) =>
      until(`a line like ${pattern}`, () => pattern.exec(lines.join('\n'))).catch(() =>
        Promise.reject(new Error(lines.join('\n'))),
      );
    return { lines, printed, exit: once(child, 'close').then(([code]) => code) };
  }

  it('python-kafka sees an approval through, and reports a dead letter', async () => {
    const args = [`${EXAMPLES}/python-kafka/agent.py`, 'refund.create', '{"cents": 2}'];
    const agent = await start(python, args);
    await decide(reach, (await agent.printed(/"approval_id": "(?<approval_id>.*?)"/)).groups);
    await agent.printed(/^reach.result .*"succeeded"/m);
    const stranger = await start(python, args, { tenant: 'globex' });
    await stranger.printed(/^reach.dead_letter .*"wrong_tenant"/m);
    expect([await agent.exit, await stranger.exit]).toEqual([0, 1]);
  });

  it('python-mcp lists, searches, calls and sees an approval through', async () => {
    const agent = await start(python, [`${EXAMPLES}/python-mcp/agent.py`, 'pay the customer back', '{"cents": 3}']);
    await agent.printed(/^tools: .*order_get.*\n(.*\n)*found: refund.create/m);
    await decide(reach, (await agent.printed(/^waiting: awaiting_approval (?<approval_id>\S+)/m)).groups);
    await agent.printed(/^result: .*"succeeded"/m);
    expect([await agent.exit, backend.hits('refund.create').filter(({ body }) => body.cents === 3).length]).toEqual([
      0, 1,
    ]);
  });

  it('java-consumer prints each result once, with every digit', async () => {
    backend.on('long', (_, response) => answer(response, 200, '{"id":8123456789012345679}'));
    await publishWithCopy('java');
    const consumer = await start('java', [
      '-cp',
      classPath,
      `${EXAMPLES}/java-consumer/src/main/java/ResultsConsumer.java`,
    ]);
    await consumer.printed(/ java-last /);
    expect(consumer.lines.filter((line) => line.includes(' java '))).toEqual([
      'reach.result java succeeded {"id":8123456789012345679}',
    ]);
  });
});

it('publishes events as its own AsyncAPI document says', async () => {
  const { channels, components } = (await reach.http('GET', '/asyncapi.json', { as: null })).body;
  const ajv = new Ajv({ strict: false, validateFormats: false });
  await reach.call('pay', {}, { id: 'described' });
  await reach.submit('pay', { other: 1 }, { id: 'described' });
  for (const { address, messages } of [channels.results, channels.audit, channels.deadLetters]) {
    const events = await reach.kafka.read(address.replace('{tenant}', 'acme'));
    await until(`an event on ${address}`, () => events.length);
    for (const { type, bytes } of events) {
      ajv.validate(components.messages[type].payload, JSON.parse(bytes));
      expect([type, type in messages, ajv.errors]).toEqual([type, true, null]);
    }
  }
});

it("tells a waiting gateway nothing of another replica's requests", async () => {
  const redis = times(2, () => new Redis(process.env.REACH_REDIS_URL));
  closers.push(() => redis.forEach((connection) => connection.disconnect()));
  const signals = [];
  await redis[0].on('pmessage', (_, channel, text) => signals.push({ channel, text })).psubscribe(`${reach.prefix}:*`);
  const channelsOf = (id) =>
    new Set(signals.filter(({ text }) => text.includes(`/${id}`)).map(({ channel }) => channel));

  const release = backend.hold('held');
  const headers = { authorization: `Bearer ${await reach.token()}`, prefer: 'wait=80' };
  const waiting = fetch(`${reach.processes[1].url}/v1/calls`, {
    method: 'POST',
    headers,
    body: '{"id":"quiet","tool":"held"}',
  });
  await Promise.all(times(100, (n) => reach.post({ id: `busy-${n}`, tool: 'long' })));
  release();
  expect((await waiting).status).toBe(200);
  await until('its signal', () => channelsOf('quiet').size);

  const [busy, ...more] = channelsOf('busy-');
  expect([more, channelsOf('quiet').has(busy)]).toEqual([[], false]);
  expect(await redis[1].pubsub('NUMSUB', busy)).toEqual([busy, 1]);
});
