import { PRIVATE_NETWORKS } from '@reach/catalog';
import { SERVICES } from '@reach/contracts';
import { MemoryCounters, MemoryScratch, Signals } from '@reach/counters';
import { Database, startEmbeddedServer } from '@reach/database';
import { InstallationKey } from '@reach/identity';
import { Lifecycle } from '@reach/runtime';
import type { Workspace } from '@reach/workspace';
import { type Node, type NodeOptions, startNode } from './node.ts';
import { secretsFolderIn } from './secrets-folder.ts';
import { SCHEMAS } from './services.ts';

/** Every service in this process, with its state in the data folder. */
export async function startEmbedded(
  workspace: Workspace,
  {
    data,
    port,
    mock,
    environment,
    spanProcessor,
  }: Pick<NodeOptions, 'port' | 'environment' | 'mock' | 'spanProcessor'> & { data: string },
): Promise<Node> {
  const server = await startEmbeddedServer(data);
  const database = await Database.open(server.url, SCHEMAS, 1);
  return startNode(
    {
      lifecycle: new Lifecycle(),
      database,
      key: await InstallationKey.inFolder(data),
      counters: new MemoryCounters(),
      scratch: new MemoryScratch(),
      signals: new Signals(),
      async close() {
        await database.close();
        await server.stop();
      },
    },
    {
      services: [...SERVICES],
      host: '127.0.0.1',
      port,
      allowedNetworks: PRIVATE_NETWORKS,
      publicUrl: process.env.REACH_PUBLIC_URL,
      secrets: secretsFolderIn(data),
      workspace,
      environment,
      mock,
      spanProcessor,
    },
  );
}
