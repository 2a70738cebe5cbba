import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { HOUR_MS } from '@reach/contracts';
import { Database, deleteSome, migration, type Schema } from '@reach/database';
import { Lifecycle } from '@reach/runtime';
import { type Vector, type VectorCache, vectorFromBytes, vectorToBytes } from '@reach/search';

const CREATE_VECTORS = `
CREATE SCHEMA IF NOT EXISTS router;
CREATE TABLE router.tool_vectors (
  id text COLLATE "C" PRIMARY KEY,
  vector bytea NOT NULL,
  used_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX tool_vectors_by_use ON router.tool_vectors (used_at)`;

export const vectorsSchema: Schema = {
  entities: [],
  migrations: [migration('ToolVectors', 1798848001300, CREATE_VECTORS)],
};

const LOAD = `
  WITH touched AS (
    UPDATE router.tool_vectors SET used_at = now() WHERE id IN (
      SELECT id FROM router.tool_vectors WHERE id = ANY ($1) AND used_at < now() - interval '1 day'
      FOR UPDATE SKIP LOCKED))
  SELECT id, vector FROM router.tool_vectors WHERE id = ANY ($1)`;

// In one order, so that replicas which save the same texts can't deadlock.
const SAVE = `
  INSERT INTO router.tool_vectors (id, vector) SELECT * FROM unnest($1::text[], $2::bytea[]) ORDER BY 1
  ON CONFLICT DO NOTHING`;

const UNUSED = "used_at < now() - interval '90 days'";

/** The vectors of tools' texts, shared by replicas and kept across restarts. */
@Injectable()
export class VectorStore implements VectorCache, OnApplicationBootstrap {
  constructor(
    private readonly database: Database,
    private readonly lifecycle: Lifecycle,
  ) {}

  onApplicationBootstrap(): void {
    this.lifecycle.every("the vectors' retention", HOUR_MS, () =>
      deleteSome(this.database, 'router.tool_vectors', UNUSED),
    );
  }

  async load(ids: string[]): Promise<[string, Vector][]> {
    const rows = await this.database.query<{ id: string; vector: Buffer }>(LOAD, [ids]);
    return rows.map(({ id, vector }) => [id, vectorFromBytes(vector)]);
  }

  async save(entries: [string, Vector][]): Promise<void> {
    await this.database.query(SAVE, [entries.map(([id]) => id), entries.map(([, vector]) => vectorToBytes(vector))]);
  }
}
