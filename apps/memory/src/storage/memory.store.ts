import { Injectable } from '@nestjs/common';
import { DAY_MS, parseStored } from '@reach/contracts';
import { Database, fromNow, textArray } from '@reach/database';
import { type Vector, vectorFromBytes } from '@reach/search';
import type { Content, Kind, Memory } from '../memories/memory.ts';
import type { Session } from '../sessions/session.ts';
import { OwnerStore } from './owner.store.ts';

export interface StoredMemory extends Memory {
  /** Rises in the order in which memories were told. */
  position: number;
  version: number;
  supersededBy?: string;
  vector?: Vector;
}

export interface Changes {
  /** Changes whenever some of the owner's memories are deleted. */
  removal: string;
  memories: StoredMemory[];
  more: boolean;
}

interface Row {
  removal: string;
  id: string | null;
  position: string;
  version: string;
  kind: Kind;
  time: number;
  content: string;
  superseded_by: string | null;
  vector: Buffer | null;
}

const PAGE = 500;
const VECTOR_HEADER_BYTES = 4;

const CHANGES = {
  name: 'memory changes',
  text: `SELECT removal, changed.* FROM memory.owners LEFT JOIN LATERAL (
           SELECT id, position, version, kind, time, content, superseded_by,
             CASE WHEN model = $3 THEN vector_send(embedding) END AS vector
           FROM memory.memories WHERE owner = $1 AND version > $2 ORDER BY version LIMIT ${PAGE}) changed ON true
         WHERE owners.id = $1 ORDER BY version`,
};

const toMemory = (row: Row): StoredMemory => ({
  ...parseStored<Content>(row.content),
  id: row.id!,
  kind: row.kind,
  time: row.time,
  position: Number(row.position),
  version: Number(row.version),
  supersededBy: row.superseded_by ?? undefined,
  // pgvector sends big-endian floats.
  vector: row.vector ? vectorFromBytes(row.vector.subarray(VECTOR_HEADER_BYTES).swap32()) : undefined,
});

/** What needs no lock. Everything else goes through `change`. */
@Injectable()
export class MemoryStore {
  constructor(private readonly database: Database) {}

  change<T>(owner: string, work: (owner: OwnerStore) => Promise<T>): Promise<T> {
    return OwnerStore.change(this.database, owner, work);
  }

  /** A page of what was added or changed after a version. Only vectors of the given model come with it. */
  async changesSince(owner: string, version: number, model?: string): Promise<Changes> {
    const rows = await this.database.query<Row>(CHANGES, [owner, version, model]);
    const memories = rows.filter(({ id }) => id !== null).map(toMemory);
    return { removal: rows[0]?.removal ?? '', memories, more: memories.length === PAGE };
  }

  async memoriesAfter(owner: string, position: number): Promise<StoredMemory[]> {
    const rows = await this.database.query<Row>(
      `SELECT id, position, version, kind, time, content, superseded_by FROM memory.memories
       WHERE owner = $1 AND position > $2 ORDER BY position LIMIT ${PAGE}`,
      [owner, position],
    );
    return rows.map(toMemory);
  }

  async idsOf(owner: string): Promise<Set<string>> {
    const rows = await this.database.query<{ id: string }>('SELECT id FROM memory.memories WHERE owner = $1', [owner]);
    return new Set(rows.map(({ id }) => id));
  }

  async has(owner: string, id: string): Promise<boolean> {
    return (
      (await this.database.query('SELECT FROM memory.memories WHERE id = $1 AND owner = $2', [id, owner])).length > 0
    );
  }

  async markUsed(ids: string[], retentionDays: number): Promise<void> {
    await this.database.query(
      `UPDATE memory.memories SET uses = uses + 1, used_at = now(), expires_at = ${fromNow('$2')}
       WHERE id = ANY (ARRAY(SELECT id FROM memory.memories WHERE id = ANY ($1::text[]) FOR UPDATE SKIP LOCKED))`,
      [textArray(ids), retentionDays * DAY_MS],
    );
  }

  async session(id: string): Promise<Session | undefined> {
    const [row] = await this.database.query<{ state: string }>(
      { name: 'memory session', text: 'SELECT state FROM memory.sessions WHERE id = $1 AND expires_at > now()' },
      [id],
    );
    return row && parseStored<Session>(row.state);
  }

  async sessionsAfter(owner: string, after: string, limit: number): Promise<{ id: string; session: Session }[]> {
    const rows = await this.database.query<{ id: string; state: string }>(
      'SELECT id, state FROM memory.sessions WHERE owner = $1 AND id > $2 ORDER BY id LIMIT $3',
      [owner, after, limit],
    );
    return rows.map(({ id, state }) => ({ id, session: parseStored<Session>(state) }));
  }
}
