import { watch } from 'chokidar';
import { rm, writeFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { urlFileIn } from '../gateway.client.ts';
import { startEmbedded } from '../node/embedded.ts';
import { secretsFolderIn } from '../node/secrets-folder.ts';
import { stopOnSignal } from '../node/stop-on-signal.ts';
import { loadSoundWorkspace, summarize } from './check.ts';

export interface DevOptions {
  port: number;
  data: string;
  mock?: boolean;
  env?: string;
}

/** Editors save in several steps. */
const SETTLE_MS = 100;

function onChange(
  folder: string,
  dataFolder: string,
  reload: () => Promise<void>,
): Promise<{ close(): Promise<void> }> {
  let timer: NodeJS.Timeout | undefined;
  let reloading = Promise.resolve();
  const root = resolve(folder);
  const ignored = (path: string) =>
    path === resolve(dataFolder) || /[/\\](\.|node_modules)/.test(path.slice(root.length));
  const watcher = watch(root, { ignoreInitial: true, ignored }).on('all', () => {
    clearTimeout(timer);
    timer = setTimeout(() => void (reloading = reloading.then(reload)), SETTLE_MS);
  });
  watcher.on('error', (error) => console.error(`Changes may go unnoticed: ${(error as Error).message}`));
  return new Promise((ready) => watcher.once('ready', () => ready(watcher)));
}

export async function dev(folder: string, options: DevOptions): Promise<void> {
  const { env: environment, mock } = options;
  const secrets = mock ? undefined : secretsFolderIn(options.data);
  const load = () => loadSoundWorkspace(folder, { environment, secrets });
  const starting = load().then(async (first) => ({
    workspace: first,
    node: await startEmbedded(first, { ...options, environment }),
  }));

  // Watched from now on, so that a change during the start is not missed.
  const watching = onChange(folder, options.data, async () => {
    try {
      const { node } = await starting;
      const changed = await load();
      await node.replaceWorkspace(changed);
      console.log(`Reloaded: ${summarize(changed)}`);
    } catch (error) {
      console.error(`${(error as Error).message}\nThe last sound version stays in force.`);
    }
  });
  const [{ workspace, node }, watcher] = await Promise.all([starting, watching]);
  await writeFile(urlFileIn(options.data), node.url);
  stopOnSignal(async () => {
    await watcher.close();
    await rm(urlFileIn(options.data), { force: true });
    await node.stop();
  });
  console.log(`Agent-Reach is ready at ${node.url} (${summarize(workspace)}${options.mock ? ', mock backends' : ''})`);
  for (const tenant of workspace.tenants.keys())
    console.log(`Console for ${tenant} (works once): ${await node.consoleLink(tenant)}`);
}
