import { Injectable } from '@nestjs/common';
import { type Origin, TOPIC_RETENTION_DAYS } from '@reach/contracts';
import { Database, deleteSome, migration, type Schema } from '@reach/database';

export const openFlowsSchema: Schema = {
  entities: [],
  migrations: [
    migration(
      'OpenFlows',
      1798848001700,
      `CREATE TABLE gateway.open_flows (
         id text COLLATE "C" PRIMARY KEY, request_id text COLLATE "C" NOT NULL UNIQUE, via text NOT NULL,
         created_at timestamptz NOT NULL DEFAULT now());
       CREATE INDEX open_flows_by_time ON gateway.open_flows (created_at)`,
    ),
  ],
};

interface OpenFlow {
  id: string;
  via: Origin['via'];
}

/** The latest request for each flow that was called with neither id nor key. */
@Injectable()
export class OpenFlowsStore {
  constructor(private readonly database: Database) {}

  /** The request that the key has: this one, unless it had one already. */
  async take(key: string, flow: OpenFlow): Promise<OpenFlow> {
    const [row] = await this.database.query<OpenFlow>(
      `INSERT INTO gateway.open_flows (id, request_id, via) VALUES ($1, $2, $3)
       ON CONFLICT (id) DO UPDATE SET id = excluded.id RETURNING request_id AS id, via`,
      [key, flow.id, flow.via],
    );
    return row ?? flow;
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
