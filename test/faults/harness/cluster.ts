import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { until } from '../../support/waiting.ts';
import { startServers } from './servers.ts';
import { supervise } from './supervisor.ts';
import { followResults, GROUPS, topicsOf } from './topics.ts';
import { trafficOf } from './traffic.ts';
import { SECRETS, STALL_MS, workspaceFiles } from './workspace.ts';

// `all` hands over in memory, so the run covers both ways between services. It also meets the other executors on any
// resource, where only the ledger's lock keeps them apart.
const LAYOUT = [
  'gateway',
  'router',
  'router',
  'permission',
  'permission',
  'executor',
  'executor',
  'memory delivery',
  'all',
];

/** An installation on servers of its own, with a backend and callers. Everything ends with this process. */
export async function startCluster({ proxied = true, nodeArgs = [] } = {}) {
  const { servers, links, productPort, variables } = await startServers({ proxied });
  // The shared test support reads these as it loads.
  Object.assign(process.env, variables);
  const [{ startInstallation }, { callersOf }] = await Promise.all([
    import('../../support/installation.ts'),
    import('./callers.ts'),
  ]);

  const backend = new Worker(new URL('backend.ts', import.meta.url), { workerData: { proxied } });
  const [backendUrl] = await once(backend, 'message');
  backend.on('message', (arrival) => traffic.record.arrivals.push(arrival));
  const actions = ['cut', 'loseReplies', 'mend'].map((action) => [action, () => backend.postMessage(action)]);
  links.backend = Object.fromEntries(actions);

  const reach = await startInstallation(workspaceFiles(backendUrl), {
    cluster: true,
    layout: LAYOUT,
    secrets: SECRETS,
    databasePort: productPort('postgres'),
    processOptions: { keepLogs: false, nodeArgs },
    env: {
      REACH_KAFKA_BROKERS: `127.0.0.1:${productPort('kafka')}`,
      REACH_REDIS_URL: `redis://127.0.0.1:${productPort('redis')}`,
      REACH_KAFKA_PARTITIONS: '6',
    },
  });
  const callers = callersOf(reach);
  const traffic = trafficOf(callers);
  const supervisor = supervise(reach.processes, (text) => traffic.record.incidents.push(text));
  process.on('exit', () => rmSync(dirname(reach.workspace), { recursive: true, force: true }));
  followResults(reach, variables.REACH_KAFKA_BROKERS, (event) => traffic.hear(event));

  /** Waits until nothing more will happen: copies too must be through, for the checker to see what they did. */
  async function cameToRest() {
    await traffic.settled();
    const lags = () =>
      GROUPS.flatMap((group) =>
        topicsOf(reach, group).map((topic) => reach.kafka.lag(`${reach.prefix}-${group}`, topic)),
      );
    await until('every offset to be committed', async () => !(await Promise.all(lags())).some(Boolean), 180_000).catch(
      (error) => traffic.record.incidents.push(error.message),
    );
    await delay(STALL_MS);
  }

  return { cameToRest, reach, servers, links, backendUrl, callers, traffic, supervisor, variables };
}
