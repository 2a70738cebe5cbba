import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { type Vector, vectorFromBytes, vectorToBytes } from '../vectors.ts';
import type { VectorCache } from './vector-cache.ts';

const KEPT_DAYS = 90;

/** A cache in a file of this folder, for commands that run without a database. */
export async function openFileCache(folder: string): Promise<VectorCache & { close(): void }> {
  await mkdir(folder, { recursive: true });
  const { DatabaseSync } = await import('node:sqlite');
  const database = new DatabaseSync(join(folder, 'vectors.sqlite'), { timeout: 10_000 });
  database.exec(`
    PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS vectors (id TEXT PRIMARY KEY, vector BLOB NOT NULL, day REAL DEFAULT (julianday()));
    DELETE FROM vectors WHERE day < julianday() - ${KEPT_DAYS}`);
  const select = database.prepare('SELECT id, vector FROM vectors WHERE id IN (SELECT value FROM json_each(?))');
  const insert = database.prepare('INSERT OR IGNORE INTO vectors (id, vector) VALUES (?, ?)');
  return {
    load: async (ids) =>
      select
        .all(JSON.stringify(ids))
        .map(({ id, vector }): [string, Vector] => [id as string, vectorFromBytes(vector as Uint8Array)]),
    save: async (entries) => entries.forEach(([id, vector]) => insert.run(id, vectorToBytes(vector))),
    close: () => database.close(),
  };
}
