import { Injectable } from '@nestjs/common';
import { Database } from '@reach/database';

export interface Unresolved {
  event: string;
  attempts: string | null;
  resource: string | null;
  settled_at: Date;
}

const MAX_LISTED = 1000;

/** Reads the executor's view of writes that ended `unknown` and have no resolution yet. */
@Injectable()
export class UnresolvedStore {
  constructor(private readonly database: Database) {}

  oldest(tenant: string): Promise<Unresolved[]> {
    return this.database.query(
      `SELECT * FROM executor.unresolved WHERE tenant = $1 ORDER BY settled_at LIMIT ${MAX_LISTED}`,
      [tenant],
    );
  }

  async has(key: string): Promise<boolean> {
    return (await this.database.query('SELECT 1 FROM executor.unresolved WHERE id = $1', [key])).length > 0;
  }
}
