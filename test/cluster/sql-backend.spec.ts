import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { TLSSocket } from 'node:tls';
import { ONE_EXECUTOR } from '../support/examples.ts';
import { startInstallation } from '../support/installation.ts';
import { createDatabase, sql } from '../support/postgres.ts';
import { exec, ROOT } from '../support/processes.ts';
import { startProxy } from '../support/proxy.ts';
import { times, until } from '../support/waiting.ts';
import { readTool, takes, tenantFiles, writeFiles } from '../support/workspace.ts';

/** Answers PostgreSQL's request for TLS, under a certificate of its own, and passes the rest on. */
async function startTlsFront(targetPort) {
  const request = 'req -x509 -newkey rsa:2048 -nodes -keyout - -subj /CN=replica -addext subjectAltName=IP:127.0.0.1';
  const { stdout: pem } = await exec('openssl', request.split(' '));
  const server = createServer((plain) =>
    plain
      .on('error', () => {})
      .once('data', () => {
        plain.write('S');
        const sockets = [
          new TLSSocket(plain, { isServer: true, key: pem, cert: pem }),
          connect(targetPort, '127.0.0.1'),
        ];
        sockets.forEach((socket, at) =>
          socket
            .on('error', () => {})
            .on('close', () => sockets[1 - at].destroy())
            .pipe(sockets[1 - at]),
        );
      }),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    port: server.address().port,
    certificate: pem.slice(pem.indexOf('-----BEGIN CERT')),
    close: () => server.close(),
  };
}

let database, proxy, front, reach, password;
beforeAll(async () => {
  database = await createDatabase();
  await sql(database.url, await readFile(join(ROOT, 'examples/sql-replica/shop.sql'), 'utf8'));
  await sql(database.url, 'CREATE SEQUENCE tickets');
  const server = new URL(database.url);
  password = decodeURIComponent(server.password) || 'not-asked-for';
  // The installation uses the same server, which the address rule keeps tenants from. To it, this is another.
  proxy = await startProxy(Number(server.port));
  front = await startTlsFront(Number(server.port));
  const url = `postgres://${server.username}@127.0.0.1:${front.port}/${database.name}`;
  const replica = (more) => ({
    type: 'sql',
    url: `postgres://${server.username}@127.0.0.1:${proxy.port}/${database.name}`,
    password: { secret: 'password' },
    tables: {
      customers: { fields: { id: 'd', name: 'd' } },
      orders: { fields: { id: 'd', stage: 'd', total_cents: 'd' } },
    },
    breaker: { min_calls: 1e6, timeouts: 1e6 },
    concurrency: 3,
    ...more,
  });
  const query = (name, text, more) => readTool(name, { http: undefined, sql: { query: text }, ...more });
  reach = await startInstallation(
    tenantFiles({
      backends: {
        main: replica(),
        encrypted: replica({ tls: 'verify' }),
        trusted: replica({ url, ca: { secret: 'ca' }, health: { enabled: false } }),
        untrusted: replica({ url, tls: 'verify' }),
        outdated: replica({ tables: { orders: { fields: { gone: 'd' } } } }),
      },
      tools: [
        query('customers', 'SELECT * FROM customers WHERE id = ANY (:ids)', takes({ ids: { type: 'array' } })),
        query('joined', 'SELECT * FROM orders, customers'),
        query('escaped', String.raw`SELECT '"\u0000"'::json AS a, '\u' AS b`),
        query('endless', 'SELECT generate_series(1, 1000000000) AS n'),
        query('writing', "SELECT nextval('tickets')"),
        query('sleeping', 'SELECT pg_sleep(600)', { execution: { timeout_ms: 1000, max_retries: 0 } }),
        query('wide', "SELECT repeat('x', 600) FROM orders", { execution: { max_response_bytes: 1000 } }),
        ...['encrypted', 'trusted', 'untrusted'].map((name) => query(name, 'SELECT 1', { backend: name })),
        query('outdated', 'SELECT gone FROM orders', { backend: 'outdated' }),
      ],
    }),
    { ...ONE_EXECUTOR, secrets: { 'acme/password': password, 'acme/ca': front.certificate } },
  );
});
afterAll(async () => {
  await reach?.stop();
  await Promise.all([proxy.close(), front.close(), database.drop()]);
});

const connections = (where = 'true') =>
  sql(
    database.url,
    `SELECT pid FROM pg_stat_activity WHERE datname = $1 AND application_name = 'agent-reach' AND ${where}`,
    [database.name],
  );
const cotton = async () => (await reach.call('customers', { ids: [2, 3] })).output?.rows;

it('serves many calls over few connections, with declared fields only', async () => {
  expect(await Promise.all(times(30, cotton))).toEqual(times(30, () => [{ id: 2, name: '100% Cotton' }]));
  // The other backends' health probes hold one.
  expect((await connections()).length).toBeLessThanOrEqual(4);
});

it('stops at the row limit and the size limit', async () => {
  const { output } = await reach.call('endless');
  expect([output.rows.length, output.more]).toEqual([100, true]);
  expect((await reach.call('wide')).error.message).toContain('too large');
});

it('refuses two columns of one name, instead of giving one for the other', async () => {
  expect((await reach.call('joined')).error).toMatchObject({
    type: 'invalid_output',
    message: expect.stringContaining('"id"'),
  });
  expect((await reach.call('escaped')).output.rows).toEqual([{ a: '\0', b: '\\u' }]);
});

it('lets no function write', async () => {
  expect(await reach.call('writing')).toMatchObject({ status: 'failed', error: { dimension: 'permission' } });
  expect(await sql(database.url, 'SELECT is_called FROM tickets')).toEqual([{ is_called: false }]);
});

it('ends a slow statement in the database too', async () => {
  expect((await reach.call('sleeping')).error.type).toBe('timeout');
  await until('the statement to end', async () => !(await connections("state = 'active'")).length);
});

it("doesn't quote the database to the agent", async () => {
  const result = await reach.call('customers', { ids: ['x'] });
  expect(result).toMatchObject({ status: 'failed', error: { type: 'backend_error' } });
  expect(result.error.message).not.toContain('bigint');
});

it('verifies the certificate, and never falls back to plain text', async () => {
  expect((await reach.call('trusted')).status).toBe('succeeded');
  expect((await reach.call('untrusted')).error.type).toBe('unavailable');
  expect((await reach.call('encrypted')).error.type).toBe('unavailable');
});

it('recovers from cut connections', async () => {
  await cotton();
  proxy.cut();
  expect((await reach.call('customers', { ids: [2] })).error.type).toBe('unavailable');
  proxy.mend();
  expect(await cotton()).toHaveLength(1);
});

it('has the doctor find a contract that the database no longer meets', async () => {
  expect(await reach.cli('doctor', 'outdated', '--no-call', '--tenant', 'acme')).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/column .*gone.* does not exist/),
  });
});

it('uses the secret as it is now', async () => {
  await writeFiles(join(reach.data, 'secrets'), { 'acme/password': '' });
  await until(
    'the secret to be missed',
    async () => (await reach.call('customers', { ids: [] })).status === 'rejected',
  );
  await writeFiles(join(reach.data, 'secrets'), { 'acme/password': password });
  expect(await until('the secret to be back', cotton)).toHaveLength(1);
});
