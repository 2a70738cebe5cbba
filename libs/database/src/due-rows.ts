import type { Lifecycle } from '@reach/runtime';
import { fromNow } from './columns.ts';
import type { Database } from './database.ts';

export interface DueRows<Row> {
  /** A table with the primary key `id` and an index on `due_at`. */
  table: string;
  /** The SQL list of what `handle` is given. */
  returning: string;
  /** Must clear or move `due_at`, or delete the row; otherwise the row comes due again after `retryMs`. */
  handle: (row: Row) => Promise<unknown>;
  retryMs: number;
  /** More assignments to make while taking a row. */
  alsoSet?: string;
  pollMs?: number;
}

const MAX_IN_HAND = 1000;

/** The one poller behind timeouts and outboxes. Replicas share the rows, and a row outlives a crash of its taker. */
export function pollDueRows<Row>(database: Database, lifecycle: Lifecycle, rows: DueRows<Row>): void {
  const { table, returning, handle, retryMs, alsoSet, pollMs = 500 } = rows;
  const take = {
    name: `due ${table}`,
    text: `UPDATE ${table} SET due_at = ${fromNow('$1')}${alsoSet ? `, ${alsoSet}` : ''}
           WHERE id = ANY (ARRAY(
             SELECT id FROM ${table} WHERE due_at <= now() ORDER BY due_at LIMIT $2 FOR UPDATE SKIP LOCKED))
           RETURNING ${returning}`,
  };
  let inHand = 0;
  lifecycle.every(`polling ${table}`, pollMs, async () => {
    const room = MAX_IN_HAND - inHand;
    if (!room) return false;
    const due = await database.query<Row>(take, [retryMs, room]);
    inHand += due.length;
    for (const row of due)
      lifecycle.spawn(
        `a due row of ${table}`,
        handle(row).finally(() => inHand--),
      );
    return due.length === room;
  });
}
