import { snappyCompress } from '@platformatic/wasm-utils';
import kafkajs from 'kafkajs';
import { generateKeyPairSync } from 'node:crypto';
import { startBackend } from '../support/backend.ts';
import { startCollector } from '../support/collector.ts';
import { signToken, startInstallation } from '../support/installation.ts';
import { BROKERS, callEvent } from '../support/kafka.ts';
import { exec } from '../support/processes.ts';
import { times, until } from '../support/waiting.ts';
import { httpBackend, readTool, tenantFiles, writeTool } from '../support/workspace.ts';

let backend, collector, reach, authorization;
beforeAll(async () => {
  [backend, collector] = await Promise.all([startBackend(), startCollector()]);
  const backends = { main: httpBackend(backend.url) };
  const tools = [
    readTool('look'),
    writeTool('pay'),
    writeTool('forged'),
    readTool('silent', { execution: { timeout_ms: 30_000, max_retries: 0 } }),
  ];
  reach = await startInstallation(
    {
      ...tenantFiles({ backends, tools, agents: { private: { roles: ['user'], results: 'own' } } }),
      ...tenantFiles({
        tenant: 'globex',
        backends,
        tools: [readTool('paced')],
        quotas: { rate: { qps: 20, burst: 1 } },
      }),
    },
    { env: collector.env },
  );
  authorization = `Bearer ${await reach.token()}`;
});
afterAll(async () => {
  await reach?.stop();
  await Promise.all([backend.close(), collector.close()]);
});

const kcat = (args, input) => exec('kcat', ['-b', BROKERS, ...args], { input });
const event = (id, data = { tool: 'look' }) => JSON.stringify(callEvent(id, data));
const publish = (value, headers = { authorization }) =>
  reach.kafka.send(reach.topic('requests'), [{ value, headers, partition: 0 }]);
const inbox = (service) => `${reach.prefix}-internal.${service}`;

async function deadLetterOf(sent, topic = reach.topic('dead-letters')) {
  const letters = await reach.kafka.read(topic);
  return until('a dead letter', () =>
    letters.find(({ data }) => data.record?.offset === sent[0].baseOffset && data.record.partition === 0),
  );
}

it('kcat publishes a request and reads its result', async () => {
  const request = event('from-kcat', { session: 's-12', tool: 'pay', arguments: { cents: 5 } });
  expect(
    await kcat(['-P', '-t', reach.topic('requests'), '-H', `authorization=${authorization}`], request),
  ).toMatchObject({ code: 0 });
  const { stdout } = await kcat(['-C', '-t', reach.topic('results'), '-o', 'beginning', '-c', '1', '-J']);
  const { key, headers, payload } = JSON.parse(stdout);
  expect(key).toBe('s-12');
  expect(headers).toEqual(expect.arrayContaining(['application/cloudevents+json; charset=UTF-8', 'traceparent']));
  expect(JSON.parse(payload)).toMatchObject({
    specversion: '1.0',
    type: 'reach.result',
    data: { request_id: 'from-kcat', status: 'succeeded' },
  });
});

it('takes a CloudEvent in binary mode', async () => {
  await publish('{"tool": "look"}', {
    authorization,
    ce_specversion: '1.0',
    ce_id: 'binary',
    ce_source: 'test',
    ce_type: 'reach.call',
  });
  expect((await reach.result('binary')).status).toBe('succeeded');
});

describe('compression', () => {
  const batch = (codec) =>
    times(20, (n) => event(`${codec}-${n}`, { tool: 'look', arguments: { padding: 'x'.repeat(4000) } }));

  it.each(['gzip', 'snappy', 'lz4', 'zstd'])('%s from kcat is read', async (codec) => {
    const args = [
      '-P',
      '-t',
      reach.topic('requests'),
      '-z',
      codec,
      '-H',
      `authorization=${authorization}`,
      '-X',
      'linger.ms=100',
      '-d',
      'msg',
    ];
    expect((await kcat(args, batch(codec).join('\n'))).stderr).toContain(`, ${codec})`);
    for (let n = 0; n < 20; n++) expect((await reach.result(`${codec}-${n}`)).status).toBe('succeeded');
  });

  it('that unpacks past the limit is a dead letter for each batch, and the next is served', async () => {
    const bomb = [{ value: Buffer.alloc(100_000_000), partition: 0 }];
    const sent = [];
    for (const codec of ['ZSTD', 'GZIP', 'LZ4'])
      sent.push(await reach.kafka.send(reach.topic('requests'), bomb, kafkajs.CompressionTypes[codec]));
    await publish(event('after-bombs'));
    for (const batch of sent)
      expect((await deadLetterOf(batch)).data).toMatchObject({
        reason: 'too_large',
        message: expect.stringContaining('was not read'),
      });
    expect((await reach.result('after-bombs')).status).toBe('succeeded');
  });

  it("snappy in the Java client's framing is read", async () => {
    const frame = (bytes) => [Buffer.from(bytes.length.toString(16).padStart(8, '0'), 'hex'), bytes];
    const blocks = (bytes) =>
      times(Math.ceil(bytes.length / 32_768), (n) =>
        frame(snappyCompress(bytes.subarray(n * 32_768, (n + 1) * 32_768))),
      );
    const header = Buffer.from('82534e41505059000000000100000001', 'hex');
    kafkajs.CompressionCodecs[kafkajs.CompressionTypes.Snappy] = () => ({
      compress: async ({ buffer }) => Buffer.concat([header, ...blocks(buffer).flat()]),
    });
    const messages = batch('xerial').map((value) => ({ value, partition: 0, headers: { authorization } }));
    await reach.kafka.send(reach.topic('requests'), messages, kafkajs.CompressionTypes.Snappy);
    expect((await reach.result('xerial-19')).status).toBe('succeeded');
  });
});

describe('a record that cannot be served', () => {
  const bearer = async (token) => ({ authorization: `Bearer ${await token}` });

  it.each([
    ['invalid_json', undefined, async () => ['not json']],
    ['invalid_json', undefined, async () => [null]],
    ['invalid_json', 'cut', async () => [event('cut').slice(0, -5)]],
    ['invalid_request', 'typed', async () => [event('typed').replace('reach.call', 'other.thing')]],
    ['invalid_request', undefined, async () => [event('nul\u0000')]],
    ['too_large', 'large', async () => [event('large', { tool: 'look', arguments: { text: 'x'.repeat(1_100_000) } })]],
    [
      'too_deep',
      'deep',
      async () => [event('deep', { tool: 'look', arguments: { a: JSON.parse('['.repeat(70) + ']'.repeat(70)) } })],
    ],
    [
      'missing_token',
      'bare',
      async () => [event('bare', { tool: 'look', arguments: { misplaced: authorization } }), {}],
    ],
    [
      'invalid_token',
      'forged',
      async () => [event('forged'), await bearer(signToken(generateKeyPairSync('ed25519').privateKey))],
    ],
    ['expired_token', 'old', async () => [event('old'), await bearer(reach.token({ exp: 1 }))]],
    ['wrong_tenant', 'foreign', async () => [event('foreign'), await bearer(reach.token({ tenant: 'globex' }))]],
  ])('is a dead letter with %s and the id %s, and the next is served (%#)', async (reason, id, record) => {
    const sent = await publish(...(await record()));
    const next = crypto.randomUUID();
    await publish(event(next));
    const letter = await deadLetterOf(sent);
    expect([letter.data.reason, letter.data.request_id]).toEqual([reason, id]);
    expect(letter.bytes + Object.values(letter.headers).join()).not.toMatch(/eyJ[\w-]+\./);
    expect((await reach.result(next)).status).toBe('succeeded');
  });

  it("can't revive an expired token by backdating itself", async () => {
    const headers = await bearer(reach.token({ exp: 1000 }));
    const sent = await reach.kafka.send(reach.topic('requests'), [
      { value: event('backdated'), headers, timestamp: '500000', partition: 0 },
    ]);
    expect((await deadLetterOf(sent)).data.reason).toBe('expired_token');
  });

  it('includes one that reuses an id', async () => {
    await reach.call('pay', { cents: 1 }, { id: 'reused' });
    await reach.submit('pay', { cents: 2 }, { id: 'reused' });
    const letters = await reach.kafka.read(reach.topic('dead-letters'));
    expect(await until('the conflict', () => letters.find(({ data }) => data.request_id === 'reused'))).toMatchObject({
      data: { reason: 'conflict' },
    });
    expect(backend.hits('pay').filter(({ body }) => body.cents === 2)).toEqual([]);
  });
});

it('quarantines an internal event that was altered or moved, and never shows a token there', async () => {
  await reach.call('forged', { cents: 1 }, { id: 'genuine' });
  const records = await reach.kafka.read(inbox('executor'));
  const genuine = await until('the granted call', () => records.find(({ data }) => data.id === 'genuine'));
  expect(records.filter(({ bytes, headers }) => /eyJ[\w-]+\.eyJ/.test(bytes) || headers.authorization)).toEqual([]);

  const quarantine = await reach.kafka.read(inbox('quarantine'));
  await reach.kafka.send(inbox('executor'), [
    { value: genuine.bytes.replace('genuine', 'altered'), headers: genuine.headers },
  ]);
  await reach.kafka.send(inbox('permission'), [{ value: genuine.bytes, headers: genuine.headers }]);
  await until('both to be set aside', () => quarantine.length === 2);
  expect(quarantine.map(({ data }) => data.reason)).toEqual(['forbidden', 'forbidden']);
  expect(backend.hits('forged')).toHaveLength(1);
});

it('gives an agent with its own results a topic of its own', async () => {
  const id = await reach.submit('look', {}, { as: { agent: 'private' } });
  const own = await reach.kafka.read(reach.topic('results.private'));
  expect(await until('the result', () => own[0])).toMatchObject({ key: id, data: { status: 'succeeded' } });
  expect((await reach.kafka.read(reach.topic('results'))).filter(({ data }) => data.agent === 'private')).toEqual([]);
});

it('paces a tenant that is over its rate, and refuses nothing', async () => {
  const startedAt = Date.now();
  const results = await Promise.all(times(30, () => reach.call('paced', {}, { as: { tenant: 'globex' } })));
  expect(new Set(results.map(({ status }) => status))).toEqual(new Set(['succeeded']));
  expect(backend.hits('paced').at(-1).at - startedAt).toBeGreaterThanOrEqual(29 * 50 - 5);
});

it('shares the load between two executors', async () => {
  await Promise.all(times(100, (n) => reach.call('pay', {}, { id: `shared-${n}` })));
  const shares = () =>
    reach.running('executor').map(({ logs }) => logs.filter(({ request_id: id }) => id?.startsWith('shared-')).length);
  await until('the log lines', () => shares()[0] + shares()[1] === 100);
  expect(Math.min(...shares())).toBeGreaterThan(20);
});

it.each([
  ['Kafka', ['reach-executor', 'reach-permission', 'reach-router']],
  ['HTTP', ['reach-executor', 'reach-gateway', 'reach-permission', 'reach-router']],
])("makes one trace across the services, from the agent's span over %s to the backend", async (via, services) => {
  const [traceId, agentSpan] = [crypto.randomUUID().replaceAll('-', ''), '00f067aa0ba902b7'];
  const traceparent = `00-${traceId}-${agentSpan}-01`;
  if (via === 'HTTP')
    await reach.http('POST', '/v1/calls', { body: { id: traceId, tool: 'look' }, headers: { traceparent } });
  else await publish(event(traceId), { authorization, traceparent });
  expect((await reach.result(traceId)).trace_id).toBe(traceId);

  const spans = await until('an unbroken trace', () => {
    const found = collector.spansOf(traceId);
    const known = new Set([agentSpan, ...found.map(({ spanId }) => spanId)]);
    return (
      found.some(({ name }) => name === `send ${reach.topic('results')}`) &&
      found.every(({ parentSpanId }) => known.has(parentSpanId)) &&
      found
    );
  });
  expect([...new Set(spans.map(({ service }) => service))].sort()).toEqual(services);
  expect(spans.map(({ name }) => name)).toContain('execute_tool look');
  const attempt = spans.find(({ name }) => name === 'attempt look');
  expect(backend.hits('look').at(-1).headers.traceparent).toBe(`00-${traceId}-${attempt.spanId}-01`);
});

it('keeps its partitions through a silence longer than its session, and commits past it only afterwards', async () => {
  const group = `${reach.prefix}-executor`;
  const members = async () =>
    (await reach.kafka.admin.describeGroups([group])).groups[0].members.map(({ memberId }) => memberId).sort();
  const before = await members();
  const release = backend.hold('silent');
  const id = await reach.submit('silent');
  const [{ at }] = await backend.received('silent');
  await until(
    '15 s of other calls',
    async () => (await reach.call('look')).status === 'succeeded' && Date.now() - at > 15_000,
  );
  expect(await reach.kafka.lag(group, inbox('executor'))).toBeGreaterThan(0);

  release();
  expect((await reach.result(id)).status).toBe('succeeded');
  await until('the commit', async () => (await reach.kafka.lag(group, inbox('executor'))) === 0);
  expect([await members(), backend.hits('silent').length]).toEqual([before, 1]);
});

it('reads a backlog that is larger than a fetch, and judges a token by when its request was published', async () => {
  const exp = Math.ceil(Date.now() / 1000) + 4;
  await reach.restart('router', 'SIGTERM', async () => {
    await publish(event('in-time'), { authorization: `Bearer ${await reach.token({ exp })}` });
    // The broker cuts a fetch off in the middle of the third.
    for (let n = 0; n < 4; n++) await publish(event(`behind-${n}`) + ' '.repeat(800_000));
    await until('the token to expire', () => Date.now() > exp * 1000);
  });
  for (const id of ['in-time', 'behind-3']) expect((await reach.result(id)).status).toBe('succeeded');
});

it('makes a deleted result topic again', async () => {
  await reach.kafka.admin.deleteTopics({ topics: [reach.topic('results.private')] });
  const id = await reach.submit('look', {}, { as: { agent: 'private' } });
  const read = () => kcat(['-C', '-t', reach.topic('results.private'), '-o', 'beginning', '-e']);
  expect(await until('the result', async () => (await read()).stdout.includes(id))).toBe(true);
});
