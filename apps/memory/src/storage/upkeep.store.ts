import { Injectable } from '@nestjs/common';
import { parseStored, TOPIC_RETENTION_DAYS } from '@reach/contracts';
import { Database, deleteSome } from '@reach/database';
import type { Content } from '../memories/memory.ts';

const MARKS_PER_STATEMENT = 2000;
const AFTER_LAST_REDELIVERY = `now() - interval '${TOPIC_RETENTION_DAYS + 1} days'`;

// The newest first, so that today's memories don't wait behind a change of model. The times of the next tries are
// spread, so that a text which the model refuses stops failing the same neighbours.
const TAKE_UNEMBEDDED = {
  name: 'memories to embed',
  text: `UPDATE memory.memories SET embed_at = now() + (1 + random()) * interval '30 seconds'
         WHERE id = ANY (ARRAY(SELECT id FROM memory.memories WHERE embed_at <= now()
           ORDER BY embed_at DESC LIMIT $1 FOR UPDATE SKIP LOCKED))
         RETURNING id, owner, content`,
};

/** The SQL of the work that runs in the background, across owners. */
@Injectable()
export class UpkeepStore {
  constructor(private readonly database: Database) {}

  async takeUnembedded(limit: number): Promise<(Content & { id: string; owner: string })[]> {
    const rows = await this.database.query<{ id: string; owner: string; content: string }>(TAKE_UNEMBEDDED, [limit]);
    return rows.map(({ id, owner, content }) => ({ ...parseStored<Content>(content), id, owner }));
  }

  /** Queues some of the memories that another model embedded. Returns whether more may be left. */
  async queueOtherModels(model: string): Promise<boolean> {
    const marked = await this.database.query(
      `UPDATE memory.memories SET embed_at = least(used_at, now()) WHERE id = ANY (ARRAY(
         SELECT id FROM memory.memories WHERE embed_at IS NULL AND (model < $1 OR model > $1)
         LIMIT ${MARKS_PER_STATEMENT} FOR UPDATE SKIP LOCKED)) RETURNING 1`,
      [model],
    );
    return marked.length === MARKS_PER_STATEMENT;
  }

  async ownersWithExpired(): Promise<string[]> {
    const rows = await this.database.query<{ owner: string }>(
      'SELECT DISTINCT owner FROM (SELECT owner FROM memory.memories WHERE expires_at < now() LIMIT 1000) expired',
    );
    return rows.map(({ owner }) => owner);
  }

  /** Returns whether more may be left. */
  async deleteLeftovers(): Promise<boolean> {
    const more = [
      await deleteSome(this.database, 'memory.sessions', 'expires_at < now()'),
      await deleteSome(this.database, 'memory.seen', `seen_at < ${AFTER_LAST_REDELIVERY}`),
      await deleteSome(this.database, 'memory.owners', `count = 0 AND changed_at < ${AFTER_LAST_REDELIVERY}`),
    ];
    return more.includes(true);
  }
}
