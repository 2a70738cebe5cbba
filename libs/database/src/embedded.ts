import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

export interface EmbeddedServer {
  /** It is one session, so open it with a pool of one. */
  url: string;
  stop(): Promise<void>;
}

/** PGlite doesn't stop a second process from opening its folder. SQLite's file lock does, and ends with its holder. */
async function lockFolder(folder: string): Promise<{ close(): void }> {
  const { DatabaseSync } = await import('node:sqlite');
  const lock = new DatabaseSync(join(folder, 'lock'));
  try {
    lock.exec('BEGIN EXCLUSIVE');
  } catch (cause) {
    lock.close();
    throw new Error(`Another process is using the data folder ${folder}. Stop it, or choose another with --data.`, {
      cause,
    });
  }
  return lock;
}

/** PostgreSQL inside this process, behind a socket that only this user can reach. */
export async function startEmbeddedServer(folder: string): Promise<EmbeddedServer> {
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const lock = await lockFolder(folder);
  const [{ PGlite }, { PGLiteSocketServer }, { vector }] = await Promise.all([
    import('@electric-sql/pglite'),
    import('@electric-sql/pglite-socket'),
    import('@electric-sql/pglite-pgvector'),
  ]);

  const data = join(folder, 'database');
  if (!existsSync(data)) {
    // Made aside, so that a first start that is killed leaves no half-made database.
    const draft = `${data}.new`;
    await rm(draft, { recursive: true, force: true });
    await (await PGlite.create(draft)).close();
    await rename(draft, data);
  }
  const db = await PGlite.create(data, { extensions: { vector } });
  const socketFolder = await mkdtemp(resolve(tmpdir(), 'reach-'));
  const server = new PGLiteSocketServer({ db, path: join(socketFolder, '.s.PGSQL.5432') });
  await server.start().catch(async (cause: Error) => {
    await rm(socketFolder, { recursive: true });
    throw new Error(`Can't open the database's socket. Set TMPDIR to a folder with a short path. ${cause.message}`, {
      cause,
    });
  });

  return {
    url: `postgres://postgres@${encodeURIComponent(socketFolder)}/postgres`,
    async stop() {
      await server.stop();
      await db.close();
      await rm(socketFolder, { recursive: true, force: true });
      lock.close();
    },
  };
}
