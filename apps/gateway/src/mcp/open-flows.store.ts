import { Injectable } from '@nestjs/common';
import { TOPIC_RETENTION_DAYS } from '@reach/contracts';
import { Database, deleteSome, migration, type Schema } from '@reach/database';

export const openFlowsSchema: Schema = {
  entities: [],
  migrations: [
    migration(
      'OpenFlows',
      1798848001700,
      `CREATE TABLE gateway.open_flows (
         id text COLLATE "C" PRIMARY KEY, request_id text COLLATE "C" NOT NULL UNIQUE,
         created_at timestamptz NOT NULL DEFAULT now());
       CREATE INDEX open_flows_by_time ON gateway.open_flows (created_at)`,
    ),
  ],
};

/** The request ids of flows whose MCP client has not been given the result yet. */
@Injectable()
export class OpenFlowsStore {
  constructor(private readonly database: Database) {}

  /** The id that the key has: this one, unless it had one already. */
  async take(key: string, requestId: string): Promise<string> {
    const [row] = await this.database.query<{ request_id: string }>(
      `INSERT INTO gateway.open_flows (id, request_id) VALUES ($1, $2)
       ON CONFLICT (id) DO UPDATE SET id = excluded.id RETURNING request_id`,
      [key, requestId],
    );
    return row?.request_id ?? requestId;
  }

  async delete(requestId: string): Promise<void> {
    await this.database.query('DELETE FROM gateway.open_flows WHERE request_id = $1', [requestId]);
  }

  deleteOld(): Promise<boolean> {
    return deleteSome(
      this.database,
      'gateway.open_flows',
      `created_at < now() - interval '${TOPIC_RETENTION_DAYS} days'`,
    );
  }
}
