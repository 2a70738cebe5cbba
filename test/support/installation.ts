import { SignJWT } from 'jose';
import { generateKeyPairSync } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { seedDataFolder } from './empty-database.ts';
import { BROKERS, callEvent, connectKafka } from './kafka.ts';
import { createDatabase } from './postgres.ts';
import { cli, reachProcess } from './processes.ts';
import { until } from './waiting.ts';
import { scratchFolder, writeFiles } from './workspace.ts';

export const IN_CLUSTER = globalThis.TEST_MODE === 'cluster';

const SPLIT = ['gateway', 'router', 'permission', 'executor', 'executor', 'memory', 'delivery'];

export interface Identity {
  tenant?: string;
  agent?: string;
  user?: string;
  roles?: string[];
  operator?: boolean;
}

export function signToken(key, { tenant = 'acme', agent = 'helpdesk', user, ...claims } = {}) {
  const exp = Math.floor(Date.now() / 1000) + 3600;
  return new SignJWT({ tenant, agent, sub: user, aud: 'agent-reach', exp, ...claims })
    .setProtectedHeader({ alg: 'EdDSA' })
    .sign(key);
}

/**
 * The built product on a workspace of the given files: `reach dev`, or in a cluster a process for each entry of `layout`,
 * with a database and topics of their own.
 */
export async function startInstallation(
  files: Record<string, unknown>,
  {
    cluster = IN_CLUSTER,
    layout = SPLIT,
    env = {},
    devArgs = [],
    secrets = {},
    processOptions = {},
    databasePort,
  } = {},
) {
  const folder = await scratchFolder();
  const [workspace, data] = [join(folder, 'workspace'), join(folder, 'data')];
  const { privateKey } = generateKeyPairSync('ed25519');
  await writeFiles(workspace, files);
  await writeFiles(join(data, 'secrets'), secrets);
  await writeFiles(data, { 'key.pem': privateKey.export({ type: 'pkcs8', format: 'pem' }) });

  if (!cluster) await seedDataFolder(data);
  const database = cluster ? await createDatabase() : undefined;
  const kafka = cluster ? await connectKafka() : undefined;
  const prefix = database?.name;
  const clusterEnv = cluster && {
    REACH_KAFKA_BROKERS: BROKERS,
    REACH_DATABASE_URL: databasePort ? database.url.replace(/:\d+\//, `:${databasePort}/`) : database.url,
    REACH_REDIS_URL: process.env.REACH_REDIS_URL,
    REACH_TOPIC_PREFIX: prefix,
    REACH_KAFKA_PARTITIONS: '2',
    REACH_KEY_FILE: join(data, 'key.pem'),
    REACH_SECRETS_DIR: join(data, 'secrets'),
    REACH_ALLOWED_NETWORKS: '127.0.0.1',
    ...env,
  };
  const processes = [];
  const add = (name, args, variables) =>
    processes[processes.push(reachProcess(name, args, variables, processOptions)) - 1];
  const topic = (name: string, tenant = 'acme') => `${prefix}.${tenant}.${name}`;
  const token = (identity: Identity = {}) => signToken(privateKey, identity);

  const reach = {
    workspace,
    data,
    processes,
    kafka,
    prefix,
    topic,
    token,
    env: clusterEnv,
    databaseUrl: database?.url,
    get url() {
      return processes[0].url;
    },
    /** The processes that run a service. */
    running: (service: string) => processes.filter(({ name }) => name === 'all' || name.split(' ').includes(service)),
    logs: () => processes.flatMap(({ logs }) => logs),
    /** For a test that provokes errors. Any others fail it when the installation stops. */
    takeErrors: () => processes.flatMap(({ logs }) => logs.splice(0)).filter(({ level }) => level === 'error'),
    cli: (...args: string[]) => cli([...args, '--data', data, '--url', reach.url]),

    async http(method: string, path: string, { as = {}, body, headers = {} } = {}) {
      const response = await fetch(reach.url + path, {
        method,
        headers: { ...(as && { authorization: `Bearer ${await token(as)}` }), ...headers },
        body: typeof body === 'string' || Buffer.isBuffer(body) ? body : body && JSON.stringify(body),
      });
      const text = await response.text();
      return { status: response.status, headers: response.headers, text, body: text ? JSON.parse(text) : undefined };
    },

    post: (body, as: Identity = {}, waitSeconds = 25) =>
      reach.http('POST', '/v1/calls', { as, body, headers: { prefer: `wait=${waitSeconds}` } }),

    /** Hands a call in the way that agents mainly do here: on Kafka in a cluster, and over HTTP without one. */
    async submit(tool: string, args: unknown = {}, { as = {}, id = crypto.randomUUID(), ...more } = {}) {
      const call = { tool, arguments: args, ...more };
      if (cluster) {
        const headers = { authorization: `Bearer ${await token(as)}`, 'content-type': 'application/cloudevents+json' };
        await kafka.send(topic('requests', as.tenant), [{ value: JSON.stringify(callEvent(id, call)), headers }]);
      } else {
        const { status, text } = await reach.post({ id, ...call }, as, 0);
        if (status >= 300) throw new Error(`The call was not taken: ${text}`);
      }
      return id;
    },

    /** The data of a request's `result` or `resolution`, from the topic in a cluster. */
    async outcome(kind: 'result' | 'resolution', id: string, as: Identity = {}) {
      const events = cluster && (await kafka.read(topic('results', as.tenant)));
      return until(`the ${kind} of ${id}`, async () => {
        if (events) {
          return events.find(
            (event) =>
              event.type === `reach.${kind}` &&
              event.data.request_id === id &&
              event.data.agent === (as.agent ?? 'helpdesk'),
          )?.data;
        }
        const { status, body } = await reach.http(
          'GET',
          `/v1/requests/${encodeURIComponent(id)}${kind === 'result' ? '' : '/resolution'}`,
          { as },
        );
        return status === 200 && body;
      });
    },
    result: (id: string, as?: Identity) => reach.outcome('result', id, as),
    resolution: (id: string, as?: Identity) => reach.outcome('resolution', id, as),

    async call(tool: string, args: unknown = {}, options = {}) {
      return reach.result(await reach.submit(tool, args, options), options.as);
    },

    /** Ends every process that runs the service, and starts them again. Resolves with their exit codes. */
    async restart(service: string, signal = 'SIGKILL', whileDown = async () => {}) {
      const codes = await Promise.all(reach.running(service).map((one) => one.kill(signal)));
      await whileDown();
      await Promise.all(reach.running(service).map((one) => one.start()));
      await Promise.all(processes.map((one) => one.ready()));
      return codes;
    },

    async stop() {
      await Promise.all([...processes.map((one) => one.kill()), kafka?.close()]);
      await database?.drop();
      await rm(folder, { recursive: true, force: true });
      const errors = reach.takeErrors();
      if (errors.length)
        throw new Error(
          `The product logged errors:\n${errors
            .slice(0, 5)
            .map((line) => JSON.stringify(line))
            .join('\n')}`,
        );
    },
  };

  try {
    if (!cluster) await add('all', ['dev', workspace, '--data', data, ...devArgs], env).start();
    else {
      // The first has the gateway, whose address the others need for callbacks.
      const [first, ...others] = layout;
      const serve = (name, more = []) => ['serve', ...name.split(' '), ...more];
      await add(first, serve(first, ['--workspace', workspace]), clusterEnv).start();
      await Promise.all(
        others.map((name) => add(name, serve(name), { REACH_PUBLIC_URL: reach.url, ...clusterEnv }).start()),
      );
      await Promise.all(processes.map((one) => one.ready()));
      await until('the executors to share their inbox', async () => {
        const [group] = (await kafka.admin.describeGroups([`${prefix}-executor`])).groups;
        return group.state === 'Stable' && group.members.length === reach.running('executor').length;
      });
    }
  } catch (error) {
    await reach.stop();
    throw error;
  }
  return reach;
}
