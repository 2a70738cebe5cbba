import { BusyMap, type Lifecycle } from '@reach/runtime';
import { fromNow, textArray } from './columns.ts';
import type { Database } from './database.ts';

/** How soon a row comes due once its holder has died. Kafka takes as long to give up on one. */
export const HOLD_MS = 10_000;
const RENEW_EVERY_MS = 3000;

/** Keeps rows from coming due while this process works on them, however long that takes. */
export class HeldRows {
  private readonly holds = new BusyMap<string, number>();

  /** The table has the primary key `id`, and `due_at`. */
  constructor(database: Database, lifecycle: Lifecycle, table: string) {
    const renew = `
      UPDATE ${table} SET due_at = ${fromNow(`${HOLD_MS}`)}
      WHERE id = ANY (ARRAY(
        SELECT id FROM ${table} WHERE id = ANY ($1::text[]) AND due_at < ${fromNow(`${HOLD_MS - RENEW_EVERY_MS / 2}`)}
        FOR UPDATE SKIP LOCKED))`;
    lifecycle.every(`holding rows of ${table}`, RENEW_EVERY_MS, async () => {
      if (this.holds.size) await database.query(renew, [textArray(this.holds.entries().map(([id]) => id))]);
    });
  }

  async during(id: string, work: Promise<void>): Promise<void> {
    this.count(id, 1);
    try {
      await work;
    } finally {
      this.count(id, -1);
    }
  }

  private count(id: string, change: number): void {
    const holds = (this.holds.get(id) ?? 0) + change;
    if (holds) this.holds.set(id, holds);
    else this.holds.delete(id);
  }
}
