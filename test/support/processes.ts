import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { until } from './waiting.ts';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const REACH = `${ROOT}dist/reach.js`;

/** A user's own settings must not leak into a test. */
export const CLEAN_ENV = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(REACH_|OTEL_|NODE_ENV|FORCE_COLOR)/.test(name)),
);

export function exec(command: string, args: string[], { input, env = {}, ...options } = {}) {
  return new Promise<{ code: number; stdout: string; stderr: string }>((resolve) => {
    const child = execFile(
      command,
      args,
      { env: { ...CLEAN_ENV, ...env }, maxBuffer: 2 ** 28, timeout: 600_000, ...options },
      (error, stdout, stderr) =>
        resolve({ code: error ? (error.code ?? 1) : 0, stdout, stderr: stderr || (error?.message ?? '') }),
    );
    child.stdin.on('error', () => {}).end(input);
  });
}

export const cli = (args: string[], options = {}) => exec(process.execPath, [REACH, ...args], options);

/** A `reach dev` or `reach serve` that can be killed and started again. */
export function reachProcess(
  name: string,
  args: string[],
  env = {},
  { keepLogs = true, nodeArgs = [], readyWithinMs } = {},
) {
  let child;
  const self = {
    name,
    url: '',
    /** Its JSON log lines, and what else it printed. */
    logs: [],
    printed: [] as string[],
    get pid() {
      return child.pid;
    },
    get running() {
      return child !== undefined && child.exitCode === null && child.signalCode === null;
    },
    async start() {
      // A restart keeps its port, so that URLs given out before it still work.
      const port = self.url ? new URL(self.url).port : '0';
      let url;
      child = spawn(process.execPath, [...nodeArgs, REACH, ...args, '--port', port], { env: { ...CLEAN_ENV, ...env } });
      for (const input of [child.stdout, child.stderr]) {
        createInterface({ input }).on('line', (line) => {
          url ??= /(?:ready at |"url":")(http:\/\/[\d.:]+)/.exec(line)?.[1];
          if (!line.startsWith('{"level"')) self.printed.push(line);
          else if (keepLogs || !line.includes('"info"')) self.logs.push(JSON.parse(line));
        });
      }
      await until(`${name} to start`, () => url ?? !self.running, 120_000);
      if (!url) throw new Error(`${name} exited:\n${self.printed.join('\n')}`);
      self.url = url;
    },
    ready: () => until(`${name} to be ready`, async () => (await fetch(`${self.url}/readyz`)).ok, readyWithinMs),
    signal: (signal: string) => child.kill(signal),
    /** Resolves with the exit code. */
    async kill(signal = 'SIGKILL') {
      if (self.running && child.kill(signal)) await once(child, 'close');
      return child?.exitCode;
    },
  };
  return self;
}
