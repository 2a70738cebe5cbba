// Processes that start empty on loopback. Recipes have the shape of those in deploy/local/recipes.js.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdtempSync, openSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { HOME } from '../../../deploy/local/programs.js';
import { HOST } from '../../../deploy/local/recipes.js';
import { until } from '../../support/waiting.ts';

/** Below the ports that the kernel hands out. */
export const PORTS = Object.fromEntries(
  'kafka kafkaController kafkaSecure postgres valkey redis worker collector restate restateAdmin restateNode'
    .split(' ')
    .map((name, index) => [name, 24_000 + index]),
);
export const urlOf = (name: string) => `http://${HOST}:${PORTS[name]}`;

export const redis = (appendfsync: 'always' | 'everysec') => (folder: string) => ({
  command: [
    join(HOME, 'redis', 'bin', 'redis-server'),
    ...Object.entries({ bind: HOST, port: PORTS.redis, dir: folder, appendonly: 'yes', appendfsync, save: '' }).flatMap(
      ([name, value]) => [`--${name}`, `${value}`],
    ),
  ],
  readyLine: 'Ready to accept connections',
});

/** Runs the function `serve` of a module. */
export const served =
  (moduleUrl: string, ...args: string[]) =>
  () => ({
    command: [process.execPath, join(import.meta.dirname, 'serve.js'), moduleUrl, ...args],
    options: { env: { ...process.env, NODE_ENV: 'production', RESTATE_LOGGING: 'WARN' } },
    readyLine: 'Serving',
  });

/** Disposing of it stops what it started, the last first. */
export class Servers extends AsyncDisposableStack {
  async start(recipe) {
    const folder = mkdtempSync(join(tmpdir(), 'server-'));
    chmodSync(folder, 0o755);
    this.defer(() => rmSync(folder, { recursive: true }));
    const { command, options, variables, readyLine, isReady, stopSignal = 'SIGKILL' } = recipe(folder, PORTS);
    const output = openSync(join(folder, 'log'), 'w');
    const child = spawn(command[0], command.slice(1), { stdio: ['ignore', output, output], ...options });
    this.defer(async () => child.kill(stopSignal) && once(child, 'exit'));

    const logged = () => readFileSync(join(folder, 'log'), 'utf8');
    const hasExited = () => child.exitCode !== null;
    await until(command[0], () => hasExited() || (isReady?.() ?? logged().includes(readyLine)), 120_000);
    if (hasExited()) throw new Error(`${command[0]} did not start:\n${logged().slice(-2000)}`);
    return { pid: child.pid, variables };
  }
}
