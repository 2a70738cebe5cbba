import { Redis } from 'ioredis';
import { setTimeout as delay } from 'node:timers/promises';
import { until } from '../../support/waiting.ts';
import { writeFiles } from '../../support/workspace.ts';
import { sendPoison } from './poison.ts';
import { topicsOf } from './topics.ts';
import { LEASE_MS, workspaceFiles } from './workspace.ts';

export interface Fault {
  kind: string;
  /** A process's services, a server, a link or a consumer group. */
  target: string;
  /** Two faults that need the same thing don't run at once. */
  needs: unknown[];
  /** Resolves once the cause is gone. The system may still be recovering. */
  run: () => Promise<unknown>;
}

/** Each kind of fault, as a function of what it hits. */
export function faultsOn(cluster, chance) {
  const { reach, servers, links, supervisor } = cluster;
  const fault = (kind, target, needs, run): Fault => ({ kind, target, needs, run });
  const lasting = (lowMs, highMs) => {
    const ms = chance.between(lowMs, highMs);
    return () => delay(ms);
  };
  let [edition, poisons] = [0, 0];

  const onLink = (kind, action) => (name) => {
    const pause = lasting(100, 2000);
    return fault(kind, name, [name], async () => {
      links[name][action]();
      await pause();
      links[name].mend();
    });
  };

  return {
    kill: (one, pause = lasting(0, 3000)) =>
      fault('kill', one.name, [one], () => supervisor.restart(one, 'SIGKILL', pause)),

    freeze: (one) =>
      fault('freeze', one.name, [one], async () => {
        one.signal('SIGSTOP');
        await delay(LEASE_MS + 1500);
        one.signal('SIGCONT');
      }),

    /** A replica leaves its groups and joins them again. */
    rebalance: (one, pause = lasting(1000, 3000)) =>
      fault('rebalance', one.name, [one], () => supervisor.restart(one, 'SIGTERM', pause)),

    rollingRestart: (target, replicas = reach.running(target)) =>
      fault('rolling restart', target, replicas, async () => {
        for (const one of replicas) await supervisor.restart(one, 'SIGTERM').then(one.ready);
      }),

    stopServer: (name, signal, pause = lasting(0, 3000)) =>
      fault(signal === 'SIGKILL' ? 'kill' : 'restart', name, [name], async () => {
        await servers[name].kill(signal);
        await pause();
        await servers[name].start();
      }),

    flushRedis: () =>
      fault('flush', 'redis', ['redis'], async () => {
        const redis = new Redis(cluster.variables.REACH_REDIS_URL);
        await redis.flushall();
        redis.disconnect();
      }),

    cut: onLink('cut', 'cut'),
    loseReplies: onLink('lose replies', 'loseReplies'),

    changeCatalog: () =>
      fault('catalog change', 'catalog', ['catalog', 'postgres', reach.processes[0]], async () => {
        await writeFiles(reach.workspace, workspaceFiles(cluster.backendUrl, ++edition));
        await until('the catalog to be published', async () => {
          const { code, stdout, stderr } = await reach.cli('apply', reach.workspace);
          if (code) throw new Error(stdout + stderr);
          return true;
        });
      }),

    /** Kafka moves a group's offsets only while it has no members. */
    rewind(group: string) {
      const members = reach.running(group === 'requests' ? 'router' : group);
      const reset = (topic) =>
        reach.kafka.admin.resetOffsets({ groupId: `${reach.prefix}-${group}`, topic, earliest: true }).then(() => true);
      return fault('rewind', group, [...members, 'kafka', 'catalog'], async () => {
        const rewound = Promise.withResolvers();
        let running = members.length;
        const meanwhile = async () => {
          if (--running) return rewound.promise;
          for (const topic of topicsOf(reach, group)) await until(`${topic} to be rewound`, () => reset(topic));
          rewound.resolve();
        };
        await Promise.all(members.map((one) => supervisor.restart(one, 'SIGTERM', meanwhile)));
      });
    },

    poison: () => fault('poison', 'topics', [], () => sendPoison(cluster, `poison${poisons++}`)),
  };
}

/** One of each fault but the rewinds. Where a service has replicas, chance picks one. */
export function deckOf(faults, { reach, links }, chance): Fault[] {
  const replicas = [...Map.groupBy(reach.processes, ({ name }) => name).values()];
  const oneOfEach = () => replicas.map((same) => chance.pick(same));
  const [router, permission, executor] = ['router', 'permission', 'executor'];
  return [
    ...oneOfEach().map((one) => faults.kill(one)),
    ...oneOfEach().map((one) => faults.freeze(one)),
    faults.rebalance(chance.pick(reach.running(executor))),
    faults.rollingRestart(chance.pick([router, permission, executor])),
    faults.stopServer('kafka', chance.pick(['SIGTERM', 'SIGKILL'])),
    faults.stopServer('postgres', 'SIGKILL'),
    faults.stopServer('redis', 'SIGKILL'),
    faults.flushRedis(),
    ...Object.keys(links).flatMap((name) => [faults.cut(name), faults.loseReplies(name)]),
    faults.changeCatalog(),
    faults.poison(),
  ];
}
