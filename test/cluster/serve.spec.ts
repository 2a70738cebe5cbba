import kafkajs from 'kafkajs';
import { startBackend } from '../support/backend.ts';
import { startInstallation } from '../support/installation.ts';
import { BROKERS, callEvent } from '../support/kafka.ts';
import { sql } from '../support/postgres.ts';
import { cli, reachProcess } from '../support/processes.ts';
import { startProxy } from '../support/proxy.ts';
import { times, until } from '../support/waiting.ts';
import { httpBackend, readTool, tenantFiles, writeFiles, writeTool } from '../support/workspace.ts';

let backend;
const cleanUps = [];
beforeAll(async () => void (backend = await startBackend()));
afterEach(async () => {
  for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
});
afterAll(() => backend.close());

const files = (more = {}) =>
  tenantFiles({ backends: { main: httpBackend(backend.url) }, tools: [readTool('look'), writeTool('pay')], ...more });

async function start(options, workspace = files()) {
  const reach = await startInstallation(workspace, { layout: ['all'], ...options });
  cleanUps.push(() => reach.stop());
  return reach;
}

const probe = async (reach, path) => (await fetch(reach.url + path)).status;

const SECURE = {
  REACH_KAFKA_BROKERS: process.env.LOCAL_KAFKA_SECURE_BROKER,
  REACH_KAFKA_CA_FILE: process.env.LOCAL_KAFKA_CA_FILE,
  REACH_KAFKA_USERNAME: 'reach',
  REACH_KAFKA_PASSWORD: process.env.LOCAL_KAFKA_PASSWORD,
};

it('works over TLS and SASL', async () => {
  expect((await (await start({ env: SECURE })).call('pay')).status).toBe('succeeded');
});

it.each([
  ['a wrong password', { REACH_KAFKA_PASSWORD: 'wrong' }, /REACH_KAFKA_BROKERS.*authentication failed/is],
  [
    'a certificate it has no reason to trust',
    { REACH_KAFKA_CA_FILE: '', REACH_KAFKA_TLS: 'true' },
    /REACH_KAFKA_BROKERS.*certificate/s,
  ],
])('does not start with %s', async (_, change, message) => {
  await expect(start({ env: { ...SECURE, ...change } })).rejects.toThrow(message);
});

it('makes its own key at first start, which `reach token` finds in the database', async () => {
  const reach = await start({ env: { REACH_KEY_FILE: '' } });
  const { stdout } = await cli(['token', '--tenant', 'acme', '--agent', 'helpdesk'], {
    env: { REACH_DATABASE_URL: reach.databaseUrl },
  });
  const headers = { authorization: `Bearer ${stdout.trim()}` };
  expect((await reach.http('POST', '/v1/calls', { headers, body: { tool: 'look' } })).body.status).toBe('succeeded');
  expect((await reach.post({ tool: 'look' })).status).toBe(401);
});

it('reaches no private address that the operator has not listed', async () => {
  const before = backend.hits('look').length;
  const named = files({ tenant: 'named', backends: { main: httpBackend(`http://localhost:${backend.port}`) } });
  const reach = await start({ env: { REACH_ALLOWED_NETWORKS: '' } }, { ...files(), ...named });
  for (const tenant of ['acme', 'named']) {
    const { status, error } = await reach.call('look', {}, { as: { tenant } });
    expect([status, error.retryable, error.message]).toEqual([
      'rejected',
      false,
      expect.stringContaining('not allowed'),
    ]);
  }
  expect(backend.hits('look')).toHaveLength(before);
});

it('serves a new tenant without a restart', async () => {
  const reach = await start();
  await writeFiles(reach.workspace, files({ tenant: 'initech' }));
  const publisher = reachProcess('gateway', ['serve', 'gateway', '--workspace', reach.workspace], reach.env);
  cleanUps.push(() => publisher.kill());
  await publisher.start();
  const id = await until('the new topic', () => reach.submit('look', {}, { as: { tenant: 'initech' } }));
  expect((await reach.result(id, { tenant: 'initech' })).status).toBe('succeeded');
});

it('makes a deleted inbox again, and fails liveness when a record can be neither served nor set aside', async () => {
  const reach = await start({ layout: ['gateway router memory delivery', 'permission executor'] });
  const { admin } = reach.kafka;
  await admin.deleteTopics({ topics: [`${reach.prefix}-internal.permission`] });
  await until('the inbox', async () => (await admin.listTopics()).includes(`${reach.prefix}-internal.permission`));
  expect([(await reach.call('pay')).status, await probe(reach, '/healthz')]).toEqual(['succeeded', 200]);

  const configEntries = [{ name: 'max.message.bytes', value: '64' }];
  await admin.alterConfigs({
    resources: [{ type: kafkajs.ConfigResourceTypes.TOPIC, name: reach.topic('dead-letters'), configEntries }],
  });
  await until('liveness to fail', async () => {
    await reach.kafka.send(reach.topic('requests'), [{ value: 'not json' }]);
    return (await probe(reach, '/healthz')) === 503;
  });
  await Promise.all(reach.processes.map((one) => one.kill()));
  expect(reach.takeErrors()).toContainEqual(expect.objectContaining({ msg: 'a handler failed' }));
});

it('loses nothing while PostgreSQL is away, not even an answer in hand', async () => {
  const proxy = await startProxy(new URL(process.env.REACH_DATABASE_URL).port);
  cleanUps.push(() => proxy.close());
  const reach = await start({ databasePort: proxy.port });
  const release = backend.hold('pay');
  const before = backend.hits('pay').length;
  const inFlight = await reach.submit('pay');
  await backend.received('pay', before + 1);

  proxy.cut();
  release();
  const waiting = await Promise.all(times(20, () => reach.submit('pay')));
  await until('readiness to fail', async () => (await probe(reach, '/readyz')) === 503);
  expect((await reach.http('GET', `/v1/requests/${inFlight}`)).status).toBe(503);
  expect([await probe(reach, '/healthz'), backend.hits('pay').length]).toEqual([200, before + 1]);

  proxy.mend();
  for (const id of [inFlight, ...waiting]) expect((await reach.result(id)).status).toBe('succeeded');
  expect(backend.hits('pay')).toHaveLength(before + 21);
});

it('goes on without Redis, across processes, and still counts quotas', async () => {
  const proxy = await startProxy(new URL(process.env.REACH_REDIS_URL).port);
  cleanUps.push(() => proxy.close());
  const env = { REACH_REDIS_URL: `redis://127.0.0.1:${proxy.port}` };
  const reach = await start(
    { layout: ['gateway router', 'permission executor'], env },
    files({ quotas: { calls_per_day: 10, in_flight: 2 } }),
  );
  proxy.cut();
  const replies = await Promise.all(times(12, () => reach.post({ tool: 'look' })));
  expect(replies.map(({ body }) => body.status).sort()).toEqual([
    ...times(2, () => 'rejected'),
    ...times(10, () => 'succeeded'),
  ]);
});

it('settles the claim of an executor that is frozen past its lease, and takes its answer as a resolution', async () => {
  const tools = [writeTool('frozen', { execution: { timeout_ms: 2000 } })];
  const reach = await start({ layout: ['gateway router permission', 'executor', 'executor'] }, files({ tools }));
  const [frozen, other] = reach.running('executor');
  await other.kill('SIGTERM');
  backend.on('frozen', () => frozen.signal('SIGSTOP') && { paid: true });
  const id = await reach.submit('frozen');
  await backend.received('frozen');
  await other.start();
  expect(await reach.result(id)).toMatchObject({ status: 'unknown', error: { type: 'interrupted' } });

  frozen.signal('SIGCONT');
  expect(await reach.resolution(id)).toMatchObject({ status: 'succeeded', by: 'late_answer' });
  expect(backend.hits('frozen')).toHaveLength(1);
});

it('repeats no write when its offsets are rewound to the start', async () => {
  const reach = await start({}, files({ tools: [writeTool('rewound')] }));
  const headers = { authorization: `Bearer ${await reach.token()}` };
  await reach.kafka.send(
    reach.topic('requests'),
    times(50, (n) => ({ headers, value: JSON.stringify(callEvent(`r-${n}`, { tool: 'rewound' })) })),
  );
  const results = await reach.kafka.read(reach.topic('results'));
  await until('the results', () => results.length === 50);
  const rewind = () =>
    reach.kafka.admin.resetOffsets({
      groupId: `${reach.prefix}-requests`,
      topic: reach.topic('requests'),
      earliest: true,
    });
  await reach.restart('router', 'SIGTERM', rewind);
  await until('the copies', () => results.length === 100);
  expect([new Set(results.map(({ bytes }) => bytes)).size, backend.hits('rewound').length]).toEqual([50, 50]);
});

it('takes up only the unfinished records after a crash, however many finished behind them', async () => {
  const tools = [readTool('slow', { execution: { timeout_ms: 30_000 } }), readTool('quick')];
  const reach = await start({}, files({ tools }));
  const headers = { authorization: `Bearer ${await reach.token()}` };
  const send = (...calls) =>
    reach.kafka.send(
      reach.topic('requests'),
      calls.map(([id, tool]) => ({ headers, partition: 0, value: JSON.stringify(callEvent(id, { tool })) })),
    );
  const release = backend.hold('slow');
  await send(['slow', 'slow'], ...times(20, (n) => [`quick-${n}`, 'quick']));
  await until('the commit', async () => {
    const [{ partitions }] = await reach.kafka.admin.fetchOffsets({ groupId: `${reach.prefix}-requests` });
    return partitions.some(({ metadata }) => metadata === 'runs:1,20,');
  });

  await reach.restart('router', 'SIGKILL', async () => release());
  await send(['after', 'quick']);
  for (const id of ['slow', 'after']) expect((await reach.result(id)).status).toBe('succeeded');
  expect(backend.hits('quick')).toHaveLength(21);
});

it('deletes ledger rows when their retention is over, reads before writes', async () => {
  const reach = await start();
  const age = {
    'old-read': ['look', 31],
    'young-read': ['look', 29],
    'old-write': ['pay', 401],
    'young-write': ['pay', 399],
  };
  for (const [id, [tool, days]] of Object.entries(age)) {
    await reach.call(tool, {}, { id });
    await sql(
      reach.databaseUrl,
      "UPDATE executor.ledger SET settled_at = now() - $2 * interval '1 day' WHERE id = $1",
      [`acme/helpdesk/${id}`, days],
    );
  }
  await reach.restart('executor', 'SIGTERM');
  const statuses = () =>
    Promise.all(Object.keys(age).map(async (id) => (await reach.http('GET', `/v1/requests/${id}`)).status));
  await until('the sweep', async () => (await statuses())[2] === 404);
  expect(await statuses()).toEqual([404, 200, 404, 200]);
});

it('names each setting that is missing or wrong', async () => {
  const { code, stderr } = await cli(['serve', 'all'], {
    env: { REACH_KAFKA_BROKERS: BROKERS, REACH_ALLOWED_NETWORKS: '10.0.0.0/99' },
  });
  expect(code).toBe(1);
  expect(stderr).toMatch(/REACH_DATABASE_URL: must be set.*REACH_REDIS_URL: must be set.*REACH_ALLOWED_NETWORKS/s);
});
