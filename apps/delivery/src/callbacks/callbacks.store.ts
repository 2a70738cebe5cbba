import { Injectable } from '@nestjs/common';
import { Database, fromNow, pollDueRows } from '@reach/database';
import { Lifecycle } from '@reach/runtime';

export interface Callback {
  id: string;
  tenant: string;
  url: string;
  body: string;
  attempts: number;
}

/** The outbox that saving a message writes to. */
@Injectable()
export class CallbacksStore {
  constructor(
    private readonly database: Database,
    private readonly lifecycle: Lifecycle,
  ) {}

  whenDue(retryMs: number, handle: (callback: Callback) => Promise<void>): void {
    pollDueRows(this.database, this.lifecycle, {
      table: 'delivery.callbacks',
      returning: 'id, tenant, url, body, attempts',
      alsoSet: 'attempts = attempts + 1',
      pollMs: 1000,
      retryMs,
      handle,
    });
  }

  async postpone(id: string, waitMs: number): Promise<void> {
    await this.database.query(`UPDATE delivery.callbacks SET due_at = ${fromNow('$2')} WHERE id = $1`, [id, waitMs]);
  }

  async remove(id: string): Promise<void> {
    await this.database.query('DELETE FROM delivery.callbacks WHERE id = $1', [id]);
  }
}
