import { Injectable } from '@nestjs/common';
import type { Person } from '@reach/contracts';
import { Database } from '@reach/database';
import { fromRow, type MessageRow, ROW } from '../messages/message-row.ts';
import type { Message } from '../messages/message.ts';

/** Messages for the user, those that were escalated to them, and those that their requests caused. */
const THEIRS = `id = ANY (ARRAY(
  SELECT id FROM delivery.messages WHERE receiver = $2 AND tenant = $1
  UNION SELECT id FROM delivery.messages WHERE requester = $2 AND tenant = $1
  UNION SELECT message FROM delivery.sends WHERE person = $2 AND tenant = $1))`;

@Injectable()
export class PrivacyStore {
  constructor(private readonly database: Database) {}

  async messagesOf({ tenant, user }: Person): Promise<Message[]> {
    const sql = `SELECT ${ROW} FROM delivery.messages WHERE ${THEIRS}`;
    return (await this.database.query<MessageRow>(sql, [tenant, user])).map(fromRow);
  }

  async erase({ tenant, user }: Person): Promise<number> {
    return (await this.database.query(`DELETE FROM delivery.messages WHERE ${THEIRS} RETURNING 1`, [tenant, user]))
      .length;
  }
}
