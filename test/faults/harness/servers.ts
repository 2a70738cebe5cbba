import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { freePorts, launch } from '../../../deploy/local/launch.js';
import { HOME, installPrograms } from '../../../deploy/local/programs.js';
import { HOST, RECIPES } from '../../../deploy/local/recipes.js';
import { startProxy } from '../../support/proxy.ts';
import { until } from '../../support/waiting.ts';

function killableServer(recipe, logFile: string) {
  let child;
  const isRunning = () => child?.exitCode === null && child.signalCode === null;
  const logged = () => readFileSync(logFile, 'utf8');

  /** PostgreSQL's children would go on for a while without it. */
  function killFamily() {
    if (!isRunning()) return;
    child.kill('SIGSTOP');
    const { stdout } = spawnSync('ps', ['-o', 'pid=', '--ppid', `${child.pid}`], { encoding: 'utf8' });
    for (const pid of stdout.match(/\d+/g) ?? []) process.kill(Number(pid), 'SIGKILL');
    child.kill('SIGKILL');
  }
  process.on('exit', killFamily);

  return {
    get pid() {
      return child.pid;
    },
    /** PostgreSQL refuses to start while one of its killed processes is still there, so this tries again. */
    start: () =>
      until(
        `${recipe.command[0]} to start`,
        async () => {
          if (!isRunning()) child = await launch(recipe, logFile);
          await until(logFile, () => logged().includes(recipe.readyLine) || !isRunning(), 120_000);
          if (!isRunning()) throw new Error(logged().slice(-2000));
          return true;
        },
        120_000,
      ),
    async kill(signal = 'SIGKILL') {
      if (!isRunning()) return;
      const exit = once(child, 'exit');
      if (signal === 'SIGKILL') killFamily();
      else child.kill(signal);
      await exit;
    },
  };
}

/** Kafka, PostgreSQL and Valkey for this run alone. With `proxied`, the product reaches each through a link that can fail. */
export async function startServers({ proxied }) {
  installPrograms();
  const folder = mkdtempSync(join(HOME, 'run-'));
  chmodSync(folder, 0o755);
  const ports = await freePorts(['kafka', 'kafkaController', 'kafkaSecure', 'kafkaForProduct', 'postgres', 'valkey']);
  const targets = { kafka: ports.kafkaForProduct, postgres: ports.postgres, redis: ports.valkey };
  const links = {};
  if (proxied) for (const [name, port] of Object.entries(targets)) links[name] = await startProxy(port);
  const productPort = (name) => links[name]?.port ?? targets[name];

  // A client goes wherever the broker advertises, so the product gets a listener of its own.
  const listeners = (port) => `PLAINTEXT://${HOST}:${ports.kafka},PRODUCT://${HOST}:${port}`;
  const recipes = {
    kafka: RECIPES.kafka(folder, ports, {
      listeners: `${listeners(targets.kafka)},CONTROLLER://${HOST}:${ports.kafkaController}`,
      'advertised.listeners': listeners(productPort('kafka')),
      'listener.security.protocol.map': 'PLAINTEXT:PLAINTEXT,PRODUCT:PLAINTEXT,CONTROLLER:PLAINTEXT',
    }),
    postgres: RECIPES.postgres(folder, ports),
    redis: RECIPES.valkey(folder, ports),
  };
  const servers = Object.fromEntries(
    Object.entries(recipes).map(([name, recipe]) => [name, killableServer(recipe, join(folder, `${name}.log`))]),
  );
  process.on('exit', () => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  await Promise.all(Object.values(servers).map((server) => server.start()));
  const variables = Object.assign({}, ...Object.values(recipes).map((recipe) => recipe.variables));
  return { servers, links, productPort, variables };
}
