import { Injectable } from '@nestjs/common';
import { TOPIC_RETENTION_DAYS } from '@reach/contracts';
import { Database } from '@reach/database';

/** Remembers closed approvals for as long as the news of their opening could still come. */
@Injectable()
export class ApprovalsStore {
  constructor(private readonly database: Database) {}

  async markClosed(tenant: string, id: string): Promise<void> {
    await this.database.query(
      `INSERT INTO delivery.closed_approvals VALUES ($1, now() + interval '${TOPIC_RETENTION_DAYS + 1} days')
       ON CONFLICT DO NOTHING`,
      [`${tenant}/${id}`],
    );
  }

  async isClosed(tenant: string, id: string): Promise<boolean> {
    return (
      (await this.database.query('SELECT 1 FROM delivery.closed_approvals WHERE id = $1', [`${tenant}/${id}`])).length >
      0
    );
  }

  async messagesAbout(tenant: string, id: string): Promise<string[]> {
    const rows = await this.database.query<{ id: string }>('SELECT id FROM delivery.messages WHERE approval = $1', [
      `${tenant}/${id}`,
    ]);
    return rows.map((row) => row.id);
  }
}
