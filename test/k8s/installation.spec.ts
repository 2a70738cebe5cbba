// The manifests' own commands and settings, on a broker that knows only the topics, users and ACLs of `reach strimzi`.
import { connectKafka as connectClient } from '@reach/client';
import kafkajs from 'kafkajs';
import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { startBackend } from '../support/backend.ts';
import { connectKafka } from '../support/kafka.ts';
import { createDatabase, sql } from '../support/postgres.ts';
import { cli } from '../support/processes.ts';
import { until } from '../support/waiting.ts';
import { httpBackend, readTool, scratchFolder, tenantFiles, writeFiles, writeTool } from '../support/workspace.ts';
import { objectsIn, ofKind, outputOf, render, strimzi } from './support/kubectl.ts';
import { kubelet } from './support/pods.ts';
import { loginOf, passwordOf, reconcile } from './support/strimzi.ts';

const SLOW_MS = 240_000;

let backend, kafka, database, folder, workspace, surroundings;

const generate = async (...args: string[]) => objectsIn(await strimzi(...args, '--replicas=1', '--partitions=2'));

const filesOf = (tenant: string) => ({
  ...tenantFiles({
    tenant,
    backends: { main: httpBackend(backend.url) },
    tools: [
      readTool('look', { description: 'Use to look at the weather.', examples: ['look at the weather'] }),
      ...['pay', 'slow', 'cursed'].map((name) => writeTool(name)),
      writeTool('refund', { risk_level: 'high' }),
    ],
    roles: { user: { scopes: ['use', 'reach.memory', 'reach.notify'] }, supervisor: { scopes: ['reach.approve'] } },
    agents: { loner: { roles: ['user'], results: 'own' }, console: { roles: ['supervisor'], require_user: true } },
  }),
  [`${tenant}/channels.yaml`]: { people: { ann: { channels: ['inbox'] } }, settings: { quiet_hours: false } },
});

beforeAll(async () => {
  [backend, kafka, database, folder] = await Promise.all([
    startBackend(),
    connectKafka(),
    createDatabase(),
    scratchFolder(),
  ]);
  workspace = join(folder, 'workspace');
  for (const tenant of ['acme', 'globex', 'late']) await writeFiles(workspace, filesOf(tenant));
  const resources = (
    await Promise.all([generate(), generate(workspace, '--tenant=acme'), generate(workspace, '--tenant=globex')])
  ).flat();
  await reconcile(kafka.admin, resources);
  const logins = ofKind(resources, 'KafkaUser').map(({ metadata: { name } }) => [name, { password: passwordOf(name) }]);
  surroundings = {
    folder,
    secrets: {
      ...Object.fromEntries(logins),
      'reach-cluster-ca-cert': { 'ca.crt': await readFile(process.env.LOCAL_KAFKA_CA_FILE) },
      'reach-servers': { 'database-url': database.url, 'redis-url': process.env.REACH_REDIS_URL },
    },
    local: { REACH_HOST: '127.0.0.1', REACH_KAFKA_BROKERS: process.env.LOCAL_KAFKA_SECURE_BROKER },
  };
}, SLOW_MS);

afterAll(async () => {
  await Promise.all([backend.close(), kafka.close(), database.drop(), rm(folder, { recursive: true })]);
});

describe.each([
  { overlay: 'production', letters: ['--internal'] },
  { overlay: 'compact', letters: ['--tenant', 'acme'] },
])('$overlay', ({ overlay, letters }) => {
  let objects, gateway, team, operator;
  let pods = [];
  const clients = [];

  const inPod = (args: string[], env = {}) => outputOf(cli(args, { env: { ...gateway.env, ...env } }));
  const token = async (tenant: string, ...args: string[]) =>
    (await inPod(['token', '--tenant', tenant, ...args])).trim();
  const admin = (tenant: string, ...args: string[]) => inPod([...args, '--tenant', tenant, '--url', gateway.url]);
  const http = (method: string, path: string, bearer: string, body?: object) =>
    fetch(gateway.url + path, { method, headers: { authorization: `Bearer ${bearer}` }, body: JSON.stringify(body) });
  const takeErrors = () => pods.flatMap(({ logs }) => logs.splice(0)).filter(({ level }) => level === 'error');

  async function client(user: string, tenant: string, agent: string, options = {}) {
    const identity = await token(tenant, '--agent', agent, '--user', 'ann', '--role', 'user');
    const settings = { ...loginOf(user), tenant, token: identity, groupPrefix: `${user}.client` };
    return clients[clients.push(await connectClient({ ...settings, ...options })) - 1];
  }

  beforeAll(async () => {
    objects = objectsIn(await render(`overlays/${overlay}`));
    // The one setting that an installation adds here: its backend is at a private address.
    const settings = ofKind(objects, 'ConfigMap').find(({ metadata }) => metadata.name.startsWith('reach-settings'));
    settings.data.REACH_ALLOWED_NETWORKS = '127.0.0.1';
    const node = kubelet(objects, surroundings);
    await outputOf(node.runJob(ofKind(objects, 'Job')[0]));
    expect(await sql(database.url, 'SELECT 1 FROM reach_migrations')).not.toEqual([]);

    pods = await Promise.all(ofKind(objects, 'Deployment').map((deployment) => node.podOf(deployment)));
    gateway = pods.find(({ name }) => /gateway|all/.test(name));
    await Promise.all(pods.map((pod) => pod.run()));
    await admin('acme', 'apply', workspace);
    [team, operator] = await Promise.all([client('reach.acme.team', 'acme', 'helpdesk'), token('acme', '--operator')]);
  }, SLOW_MS);

  afterEach(() => expect(takeErrors()).toEqual([]));
  afterAll(() => Promise.all([...clients.map((one) => one.close()), ...pods.map((pod) => pod.kill())]));

  it('serves calls, asks, refusals, memory and notifications over Kafka', async () => {
    expect((await team.call('pay', { overlay })).status).toBe('succeeded');
    expect((await team.ask('look at the weather')).status).toBe('succeeded');
    expect((await team.call('nothing', {})).error.type).toBe('unknown_tool');
    await team.call('reach.remember', { text: `Ann likes the ${overlay} overlay` });
    expect(JSON.stringify(await team.call('reach.recall', { query: overlay }))).toContain(`the ${overlay} overlay`);
    const note = { receiver: 'ann', title: overlay, body: 'Hello', priority: 'p1', channel: 'inbox' };
    expect((await team.call('reach.notify', note)).status).toBe('succeeded');
    expect((await http('GET', '/v1/users/ann', operator)).status).toBe(200);
  });

  it('shows its lag to Prometheus and to reach status', async () => {
    for (const pod of pods.filter(({ name }) => name !== 'reach-gateway')) {
      const scraped = await pod.get({ path: '/metrics', port: 'metrics' });
      expect(await scraped.text()).toMatch(/^reach_consumer_lag\{.*topic="reach-internal\./m);
    }
    expect(await admin('acme', 'status')).toMatch(/Unfinished requests on Kafka: \d/);
  });

  it('holds a call for approval, and tells the auditor', async () => {
    const refund = team.call('refund', { overlay });
    const supervisor = await token('acme', '--agent', 'console', '--user', 'sue', '--role', 'supervisor');
    const waiting = await until('the approval', async () =>
      (await (await http('GET', '/v1/approvals', supervisor)).json()).approvals.at(0),
    );
    await http('POST', `/v1/approvals/${waiting.approval_id}`, supervisor, { decision: 'approve' });
    const { status, request_id: id } = await refund;
    expect(status).toBe('succeeded');

    const seen = [];
    const consumer = new kafkajs.Kafka(loginOf('reach.acme.auditor')).consumer({
      groupId: `reach.acme.auditor.${overlay}`,
      maxWaitTimeInMs: 200,
    });
    clients.push({ close: () => consumer.disconnect() });
    await consumer.subscribe({ topic: 'reach.acme.audit', fromBeginning: true });
    await consumer.run({ eachMessage: async ({ message }) => void seen.push(`${message.value}`) });
    await until('the audit event', () => seen.some((event) => event.includes(id)));
  });

  it('gives an agent its own results', async () => {
    const loner = await client('reach.acme.agent.loner', 'acme', 'loner', { results: 'own', deadLetters: false });
    expect((await loner.call('look', {})).status).toBe('succeeded');
  });

  it('replays a call that a fault had set aside, once', async () => {
    const login = { REACH_KAFKA_USERNAME: 'reach-operator', REACH_KAFKA_PASSWORD: passwordOf('reach-operator') };
    const deadLetters = (command: string, ...more: string[]) =>
      inPod(['dead-letters', command, ...letters, ...more], login);
    const sent = () => backend.hits('cursed').filter(({ body }) => body.overlay === overlay);
    const results = await kafka.read('reach.acme.results');
    const resultsOfCall = () => results.filter(({ data }) => data.request_id === `cursed-${overlay}`);

    await sql(database.url, "ALTER TABLE executor.ledger ADD CONSTRAINT fault CHECK (tool <> 'cursed') NOT VALID");
    team.call('cursed', { overlay }, { id: `cursed-${overlay}` }).catch(() => {});
    const letter = JSON.parse(await until('the dead letter', () => deadLetters('list')));
    await sql(database.url, 'ALTER TABLE executor.ledger DROP CONSTRAINT fault');
    expect(letter.reason).toBe('internal_error');
    expect(takeErrors()).toMatchObject([{ trace_id: letter.trace_id }]);
    expect(await deadLetters('replay', '--trace-id', 'another')).toContain('Replayed 0 records');
    expect(sent()).toEqual([]);

    for (const copies of [1, 2]) {
      expect(await deadLetters('replay')).toContain('Replayed 1 record ');
      await until('the result', () => resultsOfCall().length >= copies);
    }
    expect(resultsOfCall()[0].data.status).toBe('succeeded');
    expect(sent()).toHaveLength(1);
  });

  if (overlay === 'production') {
    it('lets KEDA see the lag of the groups that the services really are', async () => {
      const scaler = new kafkajs.Kafka(loginOf('reach-scaler')).admin();
      clients.push({ close: () => scaler.disconnect() });
      const triggers = ofKind(objects, 'ScaledObject').flatMap(({ spec }) =>
        spec.triggers.filter(({ type }) => type === 'kafka').map(({ metadata }) => metadata),
      );
      expect(triggers).toHaveLength(6);
      for (const { consumerGroup: groupId, topic = 'reach.acme.requests' } of triggers) {
        await until(`an offset of ${groupId}`, async () => {
          const [{ partitions }] = await scaler.fetchOffsets({ groupId, topics: [topic] });
          return partitions.some(({ offset }) => offset > 0);
        });
        expect(await scaler.fetchTopicOffsets(topic)).toHaveLength(2);
      }
    });

    it(
      'goes on serving beside a tenant whose topics are missing, and takes it up when they come',
      async () => {
        await admin('late', 'apply', workspace);
        const router = pods.find(({ name }) => name === 'reach-router');
        expect(await router.kill('SIGTERM')).toBe(0);
        await router.run();
        expect(router.logs.filter(({ topic }) => topic === 'reach.late.requests')).not.toEqual([]);
        expect((await team.call('pay', { beside: 'late' })).status).toBe('succeeded');
        for (const pod of pods) expect(await pod.passes('readinessProbe')).toBe(true);

        await reconcile(kafka.admin, await generate(workspace, '--tenant=late'));
        expect((await (await client('reach.late.team', 'late', 'helpdesk')).call('pay', {})).status).toBe('succeeded');
      },
      SLOW_MS,
    );
  }

  it('finishes a write that is under way when its pod is told to stop', async () => {
    const [before, release] = [backend.hits('slow').length, backend.hold('slow')];
    const call = team.call('slow', { overlay });
    await backend.received('slow', before + 1);
    const executor = pods.find(({ name }) => /executor|all/.test(name));
    const stopped = executor.kill('SIGTERM');
    await until('it to drain', () => executor.logs.some(({ msg }) => msg === 'draining'));
    release();
    expect((await call).status).toBe('succeeded');
    expect(await stopped).toBe(0);
    // So that the next overlay's pods needn't wait for these to time out of their groups.
    for (const pod of pods) expect(await pod.kill('SIGTERM')).toBe(0);
  });
});

describe('the broker', () => {
  const ATTEMPTS = {
    async write(client, topic) {
      const producer = client.producer({ createPartitioner: kafkajs.Partitioners.DefaultPartitioner });
      await producer.connect();
      await producer.send({ topic, messages: [{ value: '{}' }] }).finally(() => producer.disconnect());
    },
    /** Resolves at the first answer to a fetch, so only a refusal to read rejects. */
    async read(client, topic, groupId) {
      const consumer = client.consumer({ groupId, maxWaitTimeInMs: 50, retry: { retries: 0 } });
      await new Promise((resolve, reject) => {
        consumer.on(consumer.events.FETCH, resolve);
        consumer.on(consumer.events.CRASH, ({ payload }) => reject(payload.error));
        consumer
          .subscribe({ topic })
          .then(() => consumer.run({ eachMessage: async () => {} }))
          .catch(reject);
      }).finally(() => consumer.disconnect());
    },
    async create(client, topic) {
      const admin = client.admin();
      await admin
        .createTopics({ topics: [{ topic }], waitForLeaders: false })
        .catch((error) => Promise.reject(error.errors?.[0] ?? error))
        .finally(() => admin.disconnect());
    },
  };
  const attempt = (user, action, topic, group = `${user}.${crypto.randomUUID()}`) =>
    ATTEMPTS[action](new kafkajs.Kafka(loginOf(user)), topic, group);

  it("lets a tenant's team at its own topics", async () => {
    await expect(attempt('reach.globex.team', 'read', 'reach.globex.results')).resolves.toBeUndefined();
    await expect(attempt('reach.globex.team', 'write', 'reach.globex.requests')).resolves.toBeUndefined();
  });

  it.each([
    ['reach.globex.team', 'read', 'reach.acme.results'],
    ['reach.globex.team', 'read', 'reach.acme.dead-letters'],
    ['reach.globex.team', 'read', 'reach.acme.requests'],
    ['reach.globex.team', 'read', 'reach.globex.requests'],
    ['reach.globex.team', 'read', 'reach.globex.audit'],
    ['reach.globex.team', 'read', 'reach.globex.results.loner'],
    ['reach.globex.team', 'read', 'reach-internal.executor'],
    ['reach.globex.team', 'write', 'reach-internal.executor'],
    ['reach.globex.team', 'write', 'reach-internal.replies'],
    ['reach.globex.team', 'write', 'reach.acme.requests'],
    ['reach.globex.team', 'write', 'reach.globex.results'],
    ['reach.globex.team', 'create', 'reach.globex.more'],
    ['reach.globex.agent.loner', 'read', 'reach.globex.results'],
    ['reach.globex.auditor', 'write', 'reach.globex.requests'],
    ['reach-gateway', 'write', 'reach.acme.results'],
    ['reach-router', 'create', 'reach.acme.more'],
    ['reach-scaler', 'write', 'reach-internal.executor'],
  ])('does not let %s %s %s', (user, action, topic) =>
    expect(attempt(user, action, topic)).rejects.toThrow(/not authorized to access topics/i),
  );

  it('lets no service but the router read requests, which hold tokens', () =>
    expect(attempt('reach-executor', 'read', 'reach.acme.requests', 'reach-replies-test')).rejects.toThrow(
      /not authorized to access topics/i,
    ));

  it.each(['reach-requests', 'reach.acme.team.reports'])('does not let a team join the group %s', (group) =>
    expect(attempt('reach.globex.team', 'read', 'reach.globex.results', group)).rejects.toThrow(/group/i),
  );
});
