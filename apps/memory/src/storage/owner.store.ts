import { DAY_MS, digest, parseStored, stringifyJson } from '@reach/contracts';
import { Columns, type Database, fromNow, textArray } from '@reach/database';
import type { Vector } from '@reach/search';
import type { Holding, Usage } from '../memories/budget.rules.ts';
import type { Standing } from '../memories/claim.rules.ts';
import type { Content, Embedding, NewMemory, Wording } from '../memories/memory.ts';
import type { Session } from '../sessions/session.ts';

type Query = <Row>(sql: string, values: unknown[]) => Promise<Row[]>;

interface OwnerRow {
  /** When everything was last forgotten. */
  clearedAt: number;
}

const vectorText = (vector: Vector | undefined) => vector && `[${vector.join()}]`;

const contentOf = ({ text, entity, agent, session, scopes }: Content) =>
  stringifyJson({ text, entity, agent, session, scopes });

const NEW_MEMORIES = new Columns<NewMemory>({
  id: (memory) => memory.id,
  kind: (memory) => memory.kind,
  at: (memory) => memory.time,
  content: contentOf,
  wording: (memory) => digest(memory.text, memory.entity),
  bytes: (memory) => Buffer.byteLength(memory.text),
  topic: (memory) => memory.claim?.topic,
  corrects: (memory) => memory.claim?.corrects ?? false,
  model: (memory) => memory.embedding?.model,
  embedding: (memory) => vectorText(memory.embedding?.vector),
});
const NEXT_VERSION = "version = nextval('memory.versions')";

const LOCK = `
  INSERT INTO memory.owners (id) VALUES ($1) ON CONFLICT (id) DO UPDATE SET changed_at = now()
  RETURNING cleared_at AS "clearedAt"`;

const INSERT = `
  WITH added AS (
    INSERT INTO memory.memories (id, owner, kind, time, content, wording, bytes, topic, corrects, model, embedding,
      embed_at, expires_at)
    SELECT id, $11, kind, at::float8, content, wording, bytes::int, topic, corrects::boolean, model, embedding::vector,
      CASE WHEN model IS NULL THEN now() END, ${fromNow('$12')}
    FROM ${NEW_MEMORIES.table} ON CONFLICT DO NOTHING RETURNING bytes)
  UPDATE memory.owners SET count = count + (SELECT count(*) FROM added),
    bytes = bytes + (SELECT coalesce(sum(bytes), 0) FROM added)
  WHERE id = $11 RETURNING count, bytes`;

// The same words told twice are one memory to the user, and so are its earlier versions.
const FAMILY = `
  WITH RECURSIVE family AS (
    SELECT id, content FROM memory.memories
    WHERE owner = $1 AND wording = (SELECT wording FROM memory.memories WHERE id = $2 AND owner = $1)
    UNION
    SELECT earlier.id, earlier.content FROM memory.memories earlier JOIN family ON earlier.superseded_by = family.id
    WHERE earlier.owner = $1)
  SELECT id, content FROM family`;

/** One owner's rows, inside a transaction that holds its lock. */
export class OwnerStore {
  private constructor(
    readonly id: string,
    readonly row: OwnerRow,
    private readonly query: Query,
  ) {}

  static change<T>(database: Database, id: string, work: (owner: OwnerStore) => Promise<T>): Promise<T> {
    return database.transaction(async ({ queryRunner }) => {
      const query: Query = async (sql, values) => (await queryRunner!.query(sql, values, true)).records as never;
      const [row] = await query<OwnerRow>(LOCK, [id]);
      return work(new OwnerStore(id, row!, query));
    });
  }

  /** Keeps the items whose ids come for the first time. A memory's own row won't do, because it can be forgotten. */
  async firstSeen<Item extends { id: string }>(items: Item[]): Promise<Item[]> {
    const rows = await this.query<{ id: string }>(
      'INSERT INTO memory.seen (id) SELECT unnest($1::text[]) ON CONFLICT DO NOTHING RETURNING id',
      [textArray(items.map(({ id }) => id))],
    );
    const unseen = new Set(rows.map(({ id }) => id));
    return items.filter(({ id }) => unseen.delete(id));
  }

  async standingOn(topics: string[]): Promise<Standing[]> {
    if (!topics.length) return [];
    return this.query(
      `SELECT id, topic, corrects, time FROM memory.memories
       WHERE owner = $1 AND topic = ANY ($2::text[]) AND superseded_by IS NULL ORDER BY position`,
      [this.id, textArray(topics)],
    );
  }

  async insert(memories: NewMemory[], retentionDays: number): Promise<Usage> {
    return (await this.query<Usage>(INSERT, [...NEW_MEMORIES.of(memories), this.id, retentionDays * DAY_MS]))[0]!;
  }

  async supersede(successors: Map<string, string>): Promise<void> {
    if (!successors.size) return;
    await this.query(
      `UPDATE memory.memories SET superseded_by = given.successor, ${NEXT_VERSION}
       FROM unnest($2::text[], $3::text[]) AS given (id, successor)
       WHERE memories.id = ANY ($2::text[]) AND memories.id = given.id AND owner = $1`,
      [this.id, textArray([...successors.keys()]), textArray([...successors.values()])],
    );
  }

  async setEmbeddings(embedded: (Embedding & { id: string })[]): Promise<void> {
    const columns = new Columns<Embedding & { id: string }>({
      id: ({ id }) => id,
      model: ({ model }) => model,
      embedding: ({ vector }) => vectorText(vector),
    });
    await this.query(
      `UPDATE memory.memories SET model = given.model, embedding = given.embedding::vector, embed_at = NULL, ${NEXT_VERSION}
       FROM ${columns.table} WHERE memories.id = ANY ($1::text[]) AND memories.id = given.id`,
      columns.of(embedded),
    );
  }

  holdings(): Promise<Holding[]> {
    return this.query(
      `SELECT id, kind, bytes, superseded_by IS NOT NULL AS superseded, uses,
         extract(epoch FROM used_at)::float8 * 1000 AS "usedAt"
       FROM memory.memories WHERE owner = $1 ORDER BY position`,
      [this.id],
    );
  }

  familyOf(id: string): Promise<Wording[]> {
    return this.wordings(FAMILY, [this.id, id]);
  }

  /** The units that hold a user's own words. */
  unitsOfAsks(): Promise<Wording[]> {
    return this.wordings(
      "SELECT id, content FROM memory.memories WHERE owner = $1 AND kind IN ('turn', 'instruction')",
      [this.id],
    );
  }

  delete(ids: string[]): Promise<number> {
    return this.deleteWhere('id = ANY ($2::text[])', textArray(ids));
  }

  deleteExpired(): Promise<number> {
    return this.deleteWhere('expires_at < now()');
  }

  /** Returns the sessions that were deleted, and how many memories. */
  async clear(at: number): Promise<{ memories: number; sessions: Session[] }> {
    const sessions = [...(await this.sessions()).values()];
    await this.query('UPDATE memory.owners SET cleared_at = greatest(cleared_at, $2) WHERE id = $1', [this.id, at]);
    await this.query('DELETE FROM memory.sessions WHERE owner = $1', [this.id]);
    return { memories: await this.deleteWhere('true'), sessions };
  }

  /** Those with the given ids, or all. */
  async sessions(ids?: string[]): Promise<Map<string, Session>> {
    const rows = await this.query<{ id: string; state: string }>(
      `SELECT id, state FROM memory.sessions WHERE ${ids ? 'id = ANY ($1::text[]) AND expires_at > now()' : 'owner = $1'}`,
      [ids ? textArray(ids) : this.id],
    );
    return new Map(rows.map(({ id, state }) => [id, parseStored<Session>(state)]));
  }

  /** Without `keepForMs`, a session expires when it would have. */
  async saveSession(id: string, session: Session, keepForMs?: number): Promise<void> {
    await this.query(
      `INSERT INTO memory.sessions (id, owner, state, expires_at) VALUES ($1, $2, $3, coalesce(${fromNow('$4')}, now()))
       ON CONFLICT (id) DO UPDATE SET state = excluded.state, expires_at = coalesce(${fromNow('$4')}, sessions.expires_at)`,
      [id, this.id, stringifyJson(session), keepForMs],
    );
  }

  private async wordings(sql: string, values: unknown[]): Promise<Wording[]> {
    const rows = await this.query<{ id: string; content: string }>(sql, values);
    return rows.map(({ id, content }) => ({ id, text: parseStored<Content>(content).text }));
  }

  private async deleteWhere(condition: string, ...values: unknown[]): Promise<number> {
    const [row] = await this.query<{ deleted: number }>(
      `WITH gone AS (DELETE FROM memory.memories WHERE owner = $1 AND ${condition} RETURNING bytes)
       UPDATE memory.owners SET count = count - (SELECT count(*) FROM gone),
         bytes = bytes - (SELECT coalesce(sum(bytes), 0) FROM gone), removal = nextval('memory.versions')
       WHERE id = $1 RETURNING (SELECT count(*)::int FROM gone) AS deleted`,
      [this.id, ...values],
    );
    return row!.deleted;
  }
}
