// npm run bench:peers. Installs the peers, and runs compare.ts where the servers can reach only each other.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once as event } from 'node:events';
import { chmodSync, copyFileSync, existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fromCondaForge, HOME, installPrograms, once, PATH } from '../../../deploy/local/programs.js';
import { readOptions } from './options.js';

function installPackages() {
  const [lock, installed] = ['package-lock.json', 'node_modules/.lock'].map((name) => join(import.meta.dirname, name));
  if (existsSync(installed) && readFileSync(installed).equals(readFileSync(lock))) return;
  // Their install scripts include analytics.
  execFileSync('npm', ['ci', '--ignore-scripts', '--no-audit', '--no-fund', '--prefix', import.meta.dirname], {
    stdio: ['ignore', 2, 2],
  });
  copyFileSync(lock, installed);
}

/** The start of a command that runs the rest in a private network namespace, or nothing if there can be none. */
function privateNetwork() {
  const asUser = process.getuid() === 0 ? [] : ['--map-current-user', '--keep-caps'];
  const args = ['--net', ...asUser, 'sh', '-ec', 'PATH=$PATH:/usr/sbin ip link set lo up; exec "$@"', 'sh'];
  return spawnSync('unshare', [...args, 'true']).status === 0 ? ['unshare', ...args] : [];
}

const { systems } = readOptions();
const prefix = privateNetwork();
if (!prefix.length && systems.includes('restate'))
  throw new Error(
    'Restate opens sockets beyond those configured, so it runs only in a private network namespace. That needs ' +
      'unshare, iproute2, and root or user namespaces. Or leave it out with --systems.',
  );
installPrograms();
once('redis', 'Redis', (folder) => fromCondaForge(folder, ['redis-server=8.8']));
installPackages();

const folder = mkdtempSync(join(HOME, 'peers-'));
chmodSync(folder, 0o755);
const [program, ...args] = [...prefix, process.execPath, join(import.meta.dirname, 'compare.ts')];
// A process group of its own, so that no server outlives the run, however that ends.
const run = spawn(program, [...args, ...process.argv.slice(2)], {
  cwd: process.env.INIT_CWD,
  env: { ...process.env, PATH, REACH_SERVERS_DIR: HOME, TMPDIR: folder },
  stdio: ['ignore', 1, 2],
  detached: true,
});
const endAll = () => process.kill(-Number(run.pid), 'SIGTERM');
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, endAll);
process.exitCode = (await event(run, 'exit'))[0] ?? 1;
try {
  endAll();
} catch {
  // Nothing was left.
}
rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
