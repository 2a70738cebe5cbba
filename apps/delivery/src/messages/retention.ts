import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { MINUTE_MS } from '@reach/contracts';
import { Database, deleteSome } from '@reach/database';
import { Lifecycle } from '@reach/runtime';

// A message's sends and callbacks go with it. One that still has something to do has no expiry.
const TABLES = ['delivery.messages', 'delivery.allowances', 'delivery.closed_approvals'];

@Injectable()
export class Retention implements OnApplicationBootstrap {
  constructor(
    private readonly database: Database,
    private readonly lifecycle: Lifecycle,
  ) {}

  onApplicationBootstrap(): void {
    for (const table of TABLES) {
      this.lifecycle.every(`the retention of ${table}`, 10 * MINUTE_MS, () =>
        deleteSome(this.database, table, 'expires_at < now()'),
      );
    }
  }
}
