import { Database, startEmbeddedServer } from '@reach/database';
import { rm } from 'node:fs/promises';
import { seedDataFolder } from './empty-database.ts';
import { IN_CLUSTER } from './installation.ts';
import { createDatabase } from './postgres.ts';
import { scratchFolder } from './workspace.ts';

/** A migrated database of its own: on the real server in a cluster, and otherwise PGlite. */
export async function openTestDatabase(schemas) {
  if (IN_CLUSTER) {
    const { url, drop } = await createDatabase();
    const database = await Database.open(url, schemas);
    return { database, close: () => database.close().then(drop) };
  }
  const folder = await scratchFolder();
  await seedDataFolder(folder);
  const server = await startEmbeddedServer(folder);
  const database = await Database.open(server.url, schemas, 1);
  return {
    database,
    async close() {
      await database.close();
      await server.stop();
      await rm(folder, { recursive: true });
    },
  };
}
