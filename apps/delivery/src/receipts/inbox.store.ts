import { Injectable } from '@nestjs/common';
import type { InboxQuery } from '@reach/contracts';
import { Database } from '@reach/database';

const MAX_UNREAD_COUNTED = 10_000;

@Injectable()
export class InboxStore {
  constructor(private readonly database: Database) {}

  /** Newest first. */
  page(tenant: string, user: string, { unread, limit, cursor }: InboxQuery): Promise<{ id: string; cursor: string }[]> {
    const [sentMs = Number.MAX_SAFE_INTEGER, id = ''] = cursor?.split('.') ?? [];
    return this.database.query(
      `SELECT message AS id, sent_ms || '.' || message AS cursor FROM delivery.sends
       WHERE person = $1 AND tenant = $2 AND inbox ${unread ? "= 'unread'" : 'IS NOT NULL'} AND (sent_ms, message) < ($3, $4)
       ORDER BY sent_ms DESC, message DESC LIMIT $5`,
      [user, tenant, sentMs, id, limit],
    );
  }

  async countUnread(tenant: string, user: string): Promise<number> {
    const [row] = await this.database.query<{ count: number }>(
      `SELECT count(*)::int FROM (SELECT FROM delivery.sends
         WHERE person = $1 AND tenant = $2 AND inbox = 'unread' LIMIT ${MAX_UNREAD_COUNTED}) AS unread`,
      [user, tenant],
    );
    return row?.count ?? 0;
  }
}
