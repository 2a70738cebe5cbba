import { Injectable } from '@nestjs/common';
import type { NotificationRates, RateRow } from '@reach/contracts';
import { Database } from '@reach/database';
import { fromRow, type MessageRow, ROW } from '../messages/message-row.ts';
import { type Message, SOURCES } from '../messages/message.ts';
import { requestColumn } from '../messages/messages.store.ts';

const MIN_SENT_TO_JUDGE = 10;

const SENDS = `SELECT *, sent_ms IS NOT NULL AS sent FROM delivery.sends WHERE tenant = $1 AND tried_ms >= $2`;

// A message counts once, however many channels it took.
const MESSAGES = `SELECT source, agent, priority, array_agg(channel) AS channels, bool_or(sent) AS sent,
    bool_and(failed) AS failed, bool_or(delivered) AS delivered, bool_or(read) AS read, bool_or(acted) AS acted
  FROM (${SENDS}) AS sends GROUP BY message, source, agent, priority`;

const count = (flag: string) => `count(*) FILTER (WHERE ${flag})`;
const share = (flag: string, of: string) => `round(${count(flag)}::numeric / nullif(${count(of)}, 0), 4)::float8`;

const rates = (name: string, rows: string) =>
  `SELECT ${name} AS name, count(*)::int AS tried,
     ${['sent', 'failed', 'delivered', 'read', 'acted'].map((flag) => `${count(flag)}::int AS ${flag}`).join(', ')},
     ${share('sent', 'true')} AS delivery_rate, ${share('read', 'sent')} AS read_rate, ${share('acted', 'sent')} AS action_rate
   FROM (${rows}) AS counted GROUP BY 1 ORDER BY 1`;

// On a channel that never reports a read, silence says nothing about the message.
const NEVER_READ = `SELECT source AS rule, CASE WHEN source = '${SOURCES.notify}' THEN agent END AS agent, priority,
    count(*)::int AS sent
  FROM (${MESSAGES}) AS messages
  WHERE sent AND priority <> 'p2' AND source <> '${SOURCES.approval}'
    AND channels && ARRAY(SELECT channel FROM (${SENDS}) AS sends WHERE read UNION SELECT 'inbox')
  GROUP BY 1, 2, 3 HAVING count(*) >= ${MIN_SENT_TO_JUDGE} AND NOT bool_or(read) ORDER BY 4 DESC, 1, 2 LIMIT 100`;

@Injectable()
export class ReportsStore {
  constructor(private readonly database: Database) {}

  async rates(tenant: string, sinceMs: number): Promise<Omit<NotificationRates, 'days'>> {
    const ask = <Row>(sql: string) => this.database.query<Row>(sql, [tenant, sinceMs]);
    const neverRead = await ask<NotificationRates['never_read'][number]>(NEVER_READ);
    return {
      by_channel: await ask<RateRow>(rates('channel', SENDS)),
      by_rule: await ask<RateRow>(rates('source', MESSAGES)),
      never_read: neverRead.map((row) => ({ ...row, agent: row.agent ?? undefined })),
    };
  }

  async causedBy(tenant: string, agent: string, requestId: string): Promise<Message[]> {
    const rows = await this.database.query<MessageRow>(`SELECT ${ROW} FROM delivery.messages WHERE request = $1`, [
      requestColumn(tenant, agent, requestId),
    ]);
    return rows.map(fromRow).sort((one, other) => one.createdAt - other.createdAt);
  }
}
