import { Injectable } from '@nestjs/common';
import { type AuditRecord, stringifyJson } from '@reach/contracts';
import { Database, deleteSome, migration, type Schema } from '@reach/database';
import { Lifecycle } from '@reach/runtime';

const CREATE = `
CREATE TABLE executor.audit_events (
  id text COLLATE "C" PRIMARY KEY,
  tenant text COLLATE "C" NOT NULL,
  kind text NOT NULL,
  agent text NOT NULL,
  "user" text,
  request_id text,
  tool text,
  resource text COLLATE "C",
  status text,
  at timestamptz NOT NULL DEFAULT now(),
  record text NOT NULL
);
CREATE INDEX audit_events_by_time ON executor.audit_events (tenant, at);
CREATE INDEX audit_events_by_request ON executor.audit_events (tenant, request_id) WHERE request_id IS NOT NULL;
CREATE VIEW executor.audit_others AS SELECT * FROM executor.audit_events`;

export const auditSchema: Schema = { entities: [], migrations: [migration('AuditEvents', 1798848001200, CREATE)] };

const INSERT = `
  INSERT INTO executor.audit_events (id, tenant, kind, agent, "user", request_id, tool, resource, status, record)
  VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10) ON CONFLICT DO NOTHING`;

/** Admin actions, the steps of approvals, and resolutions. */
@Injectable()
export class AuditEventStore {
  constructor(
    private readonly database: Database,
    private readonly lifecycle: Lifecycle,
  ) {}

  async add(id: string, tenant: string, record: AuditRecord): Promise<void> {
    const { kind, agent, user, request_id: requestId, tool, resource, status } = record;
    const values = [id, tenant, kind, agent, user, requestId, tool, resource, status, stringifyJson(record)];
    await this.lifecycle.persist(() => this.database.query(INSERT, values));
  }

  async tenants(): Promise<string[]> {
    const rows = await this.database.query<{ tenant: string }>('SELECT DISTINCT tenant FROM executor.audit_events');
    return rows.map(({ tenant }) => tenant);
  }

  deleteOlder(tenant: string, days: number): Promise<boolean> {
    const where = "tenant = $1 AND at < now() - $2 * interval '1 day'";
    return deleteSome(this.database, 'executor.audit_events', where, [tenant, days]);
  }
}
