import { Injectable } from '@nestjs/common';
import type { Person } from '@reach/contracts';
import { Database } from '@reach/database';

/** The gateway holds a request's content only until the router has it. After that, its row is an id and a hash. */
@Injectable()
export class UserRequestsStore {
  constructor(private readonly database: Database) {}

  async notHandedOver({ tenant, user }: Person): Promise<string[]> {
    const rows = await this.database.query<{ submission: string }>(
      `SELECT submission FROM gateway.pending
       WHERE due_at IS NOT NULL AND starts_with(id, $1) AND "user" = $2 ORDER BY created_at`,
      [`${tenant}/`, user],
    );
    return rows.map(({ submission }) => submission);
  }
}
