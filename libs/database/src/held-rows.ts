import { BusyMap, isTransient, type Release } from '@reach/runtime';
import { log } from '@reach/telemetry';
import { setTimeout as delay } from 'node:timers/promises';
import { fromNow, textArray } from './columns.ts';
import type { Database } from './database.ts';

/** How soon a row comes due once its holder has died. Kafka takes as long to give up on one. */
export const HOLD_MS = 10_000;
const RENEW_EVERY_MS = 3000;

/** Keeps rows from coming due while this process works on them, however long that takes, and through a stop. */
export class HeldRows {
  private readonly holds = new BusyMap<string, number>();
  private readonly renewal: string;
  private isRenewing = false;

  /** The table has the primary key `id`, and `due_at`. */
  constructor(
    private readonly database: Database,
    table: string,
  ) {
    this.renewal = `
      UPDATE ${table} SET due_at = ${fromNow(`${HOLD_MS}`)}
      WHERE id = ANY (ARRAY(
        SELECT id FROM ${table} WHERE id = ANY ($1::text[]) AND due_at < ${fromNow(`${HOLD_MS - RENEW_EVERY_MS / 2}`)}
        FOR UPDATE SKIP LOCKED))`;
  }

  has(id: string): boolean {
    return this.holds.has(id);
  }

  hold(id: string): Release {
    this.count(id, 1);
    if (!this.isRenewing) void this.renewWhileHeld();
    let isHeld = true;
    return () => {
      if (isHeld) this.count(id, -1);
      isHeld = false;
    };
  }

  during(id: string, work: Promise<void>): Promise<void> {
    return work.finally(this.hold(id));
  }

  private count(id: string, change: number): void {
    const holds = (this.holds.get(id) ?? 0) + change;
    if (holds) this.holds.set(id, holds);
    else this.holds.delete(id);
  }

  /** Not a round of Lifecycle's, because those end with a stop, while the work that is held goes on. */
  private async renewWhileHeld(): Promise<void> {
    this.isRenewing = true;
    while (this.holds.size) {
      await delay(RENEW_EVERY_MS, undefined, { ref: false });
      const ids = this.holds.entries().map(([id]) => id);
      if (ids.length) await this.renew(ids);
    }
    this.isRenewing = false;
  }

  /** A row that isn't renewed comes due, and its work is then safe to repeat. */
  private async renew(ids: string[]): Promise<void> {
    try {
      await this.database.query(this.renewal, [textArray(ids)]);
    } catch (err) {
      if (!isTransient(err)) log.error({ err }, 'holds were not renewed');
    }
  }
}
