import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { PATH } from '../../../deploy/local/programs.js';
import { TENANTS } from './workspace.ts';

/** The product's consumer groups, in the order in which a call passes them. */
export const GROUPS = ['requests', 'permission', 'executor', 'router', 'delivery', 'memory'];

export const topicsOf = (reach, group: string): string[] =>
  group === 'requests'
    ? TENANTS.map((tenant) => reach.topic('requests', tenant))
    : [`${reach.prefix}-internal.${group}`];

/** Reads the tenants' result topics with kcat, which shares no code with the product and outlasts the broker's restarts. */
export function followResults(reach, brokers: string, onEvent) {
  const settings = ['reconnect.backoff.max.ms=500', 'topic.metadata.refresh.interval.ms=2000', 'fetch.wait.max.ms=100'];
  for (const tenant of TENANTS) {
    const args = ['-C', '-q', '-u', '-E', '-b', brokers, '-t', reach.topic('results', tenant), '-o', 'beginning'];
    const reader = spawn('kcat', [...args, ...settings.flatMap((setting) => ['-X', setting]), '-f', '%T %s\n'], {
      env: { PATH },
      stdio: ['ignore', 'pipe', 'ignore'],
    });
    process.on('exit', () => reader.kill('SIGKILL'));
    reader.on('exit', (code) => {
      throw new Error(`The reader of ${tenant}'s results exited with ${code}.`);
    });
    createInterface({ input: reader.stdout }).on('line', (line) => {
      const space = line.indexOf(' ');
      onEvent({ tenant, at: Number(line.slice(0, space)), bytes: line.slice(space + 1) });
    });
  }
}
