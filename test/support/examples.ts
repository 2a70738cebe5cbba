import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { glob, readFile } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { CLEAN_ENV, ROOT } from './processes.ts';
import { until } from './waiting.ts';

/** Runs one of the examples' servers, on a free loopback port unless one is given. */
export async function startExampleServer(script: string, port = 0) {
  const child = spawn(process.execPath, [join(ROOT, 'examples', script), `${port}`], { env: CLEAN_ENV });
  let printed = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (printed += text));
  const portOf = () => /127\.0\.0\.1:(\d+)/.exec(printed)?.[1];
  await until(`${script} to start`, () => portOf() ?? child.exitCode !== null);
  if (!portOf()) throw new Error(`${script} exited:\n${printed}`);
  return {
    port: Number(portOf()),
    url: `http://127.0.0.1:${portOf()}`,
    async close() {
      if (child.kill('SIGKILL')) await once(child, 'close');
    },
  };
}

/** An example's workspace files and secrets, as a tenant named after it, with its backends moved to the port. */
export async function exampleTenant(example: string, port?: number) {
  const read = async (folder: string) => {
    const root = join(ROOT, 'examples', example, folder);
    const files = {};
    for await (const entry of glob('**/*', { cwd: root, withFileTypes: true })) {
      const path = join(entry.parentPath, entry.name);
      if (!entry.isFile()) continue;
      const text = await readFile(path, 'utf8');
      files[join(example, relative(root, path))] = text.replaceAll(/127\.0\.0\.1:\d+/g, `127.0.0.1:${port}`);
    }
    return files;
  };
  return { files: await read('acme'), secrets: await read('secrets/acme') };
}

/** Tokens and upstream sessions are kept per executor, so tests that count them need there to be one. */
export const ONE_EXECUTOR = { layout: ['gateway router permission memory delivery', 'executor'] };
