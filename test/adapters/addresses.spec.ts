import { closedPort, startBackend } from '../support/backend.ts';
import { ONE_EXECUTOR } from '../support/examples.ts';
import { IN_CLUSTER, startInstallation } from '../support/installation.ts';
import { startProxy } from '../support/proxy.ts';
import { until } from '../support/waiting.ts';
import { httpBackend, readTool, tenantFiles, writeFiles } from '../support/workspace.ts';

const health = { enabled: false };
const key = { secret: 'key' };
const tool = (name, binding) => readTool(name, { backend: name, ...(binding && { http: undefined, ...binding }) });

/** Every way in which a tenant can name an address, all leading to one port. */
function filesLeadingTo(port, sound) {
  const url = `http://127.0.0.1:${port}`;
  return tenantFiles({
    backends: {
      sound: httpBackend(sound),
      http: httpBackend(url, { health }),
      named: httpBackend(`http://localhost:${port}`, { health }),
      issuer: httpBackend(sound, {
        auth: { type: 'client_credentials', token_url: url, client_id: 'a', client_secret: key },
      }),
      login: httpBackend(sound, { auth: { type: 'login', url, body: {} } }),
      soap: { type: 'soap', url, health },
      mcp: { type: 'mcp', url, health },
      function: { type: 'function', url, health },
      sql: { type: 'sql', url: `postgres://a@127.0.0.1:${port}/a`, tables: {}, health },
      'named-sql': { type: 'sql', url: `postgres://a@localhost:${port}/a`, tables: {}, health },
    },
    tools: [
      ...['sound', 'http', 'named', 'issuer', 'login'].map((name) => tool(name)),
      tool('soap', { soap: { operation: 'Op' } }),
      tool('mcp', { mcp: { tool: 'a', fingerprint: 'a' } }),
      tool('function', { function: { name: 'a' } }),
      ...['sql', 'named-sql'].map((name) => tool(name, { sql: { query: 'SELECT 1' } })),
    ],
  });
}

const REFUSED = { status: 'rejected', error: { retryable: false, message: 'The address is not allowed here.' } };

let backend, reach, proxy;
beforeAll(async () => {
  backend = await startBackend();
  // In a cluster the installation's PostgreSQL is behind this port; otherwise its gateway will be.
  proxy = IN_CLUSTER && (await startProxy(Number(new URL(process.env.REACH_DATABASE_URL).port)));
  reach = await startInstallation(filesLeadingTo(proxy ? proxy.port : await closedPort(), backend.url), {
    ...ONE_EXECUTOR,
    databasePort: proxy?.port,
    secrets: { 'acme/key': 'a-client-secret' },
  });
  if (IN_CLUSTER) return;
  await writeFiles(reach.workspace, filesLeadingTo(new URL(reach.url).port, backend.url));
  await until('the reload', async () => (await reach.call('http')).status === 'rejected');
});
afterAll(async () => {
  await reach?.stop();
  await Promise.all([backend.close(), proxy && proxy.close()]);
});

it.each(['http', 'named', 'issuer', 'login', 'soap', 'mcp', 'function', 'sql', 'named-sql'])(
  "keeps %s from the installation's own port",
  async (name) => {
    expect(await reach.call(name)).toMatchObject(REFUSED);
  },
);

it('allows another port of the same machine', async () => {
  expect((await reach.call('sound')).status).toBe('succeeded');
});

(IN_CLUSTER ? it : it.skip)("keeps an executor from another process's port", async () => {
  await writeFiles(
    reach.workspace,
    tenantFiles({ backends: { gateway: httpBackend(reach.url, { health }) }, tools: [tool('gateway')] }),
  );
  await reach.restart('gateway');
  const result = await until('the new revision', async () => {
    const one = await reach.call('gateway');
    return one.error?.type !== 'unknown_tool' && one;
  });
  expect(result).toMatchObject(REFUSED);
});
