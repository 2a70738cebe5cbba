import { Injectable } from '@nestjs/common';
import {
  type Approval,
  type HeldCall,
  parseStored,
  type Person,
  requestKey,
  stringifyJson,
  TOPIC_RETENTION_DAYS,
} from '@reach/contracts';
import { Database, deleteSome, fromNow, migration, type Schema } from '@reach/database';

// `due_at` is the expiry while it is pending, and then the outbox of its decision.
const CREATE = `
CREATE TABLE permission.approvals (
  id text COLLATE "C" PRIMARY KEY,
  request text COLLATE "C" NOT NULL,
  tenant text NOT NULL,
  "user" text,
  fingerprint text NOT NULL,
  decider text NOT NULL,
  scope text,
  state text NOT NULL DEFAULT 'pending',
  binding text NOT NULL,
  call text NOT NULL,
  approval text NOT NULL,
  progress text NOT NULL,
  decision text,
  created_at timestamptz NOT NULL DEFAULT now(),
  expires_at timestamptz NOT NULL,
  due_at timestamptz,
  closed_at timestamptz
);
CREATE INDEX approvals_due ON permission.approvals (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX approvals_by_request ON permission.approvals (request) WHERE state = 'pending';
CREATE INDEX approvals_by_state ON permission.approvals (tenant, state, created_at, id);
CREATE INDEX approvals_closed ON permission.approvals (closed_at) WHERE closed_at IS NOT NULL;

CREATE VIEW permission.request_states AS
  SELECT request AS id, "user", fingerprint, false AS settled, progress AS event, NULL::text AS resolution
  FROM permission.approvals WHERE state = 'pending';
CREATE VIEW permission.approval_list AS
  SELECT id, tenant, split_part(request, '/', 2) AS agent, "user", decider, scope, state, approval, created_at FROM permission.approvals`;

export const approvalSchema: Schema = { entities: [], migrations: [migration('Approvals', 1798848001220, CREATE)] };

export interface ApprovalRow {
  id: string;
  binding: string;
  call: string;
  approval: string;
  progress: string;
  /** Names the one attempt that closed it. */
  decision: string | null;
}

const COLUMNS = 'id, binding, call, approval, progress, decision';
export const DUE_APPROVALS = { table: 'permission.approvals', returning: COLUMNS, retryMs: 10_000 };

export const approvalIn = (row: ApprovalRow): Approval => parseStored(row.approval);

@Injectable()
export class ApprovalStore {
  constructor(private readonly database: Database) {}

  /** Returns the row as it stands, which an earlier copy may have opened or closed. */
  async open(call: HeldCall, approval: Approval, binding: string, progress: string): Promise<ApprovalRow> {
    const { caller, hold } = call;
    const [row] = await this.database.query<ApprovalRow>(
      `INSERT INTO permission.approvals
         (id, request, tenant, "user", fingerprint, decider, scope, binding, call, approval, progress, expires_at, due_at)
       VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $12)
       ON CONFLICT (id) DO UPDATE SET id = excluded.id RETURNING ${COLUMNS}`,
      [
        hold.id,
        requestKey(call),
        caller.tenant,
        caller.user,
        call.fingerprint,
        hold.by,
        hold.scope,
        binding,
        stringifyJson(call),
        stringifyJson(approval),
        progress,
        new Date(hold.expiresAt),
      ],
    );
    return row as ApprovalRow;
  }

  async find(tenant: string, id: string): Promise<ApprovalRow | undefined> {
    const sql = `SELECT ${COLUMNS} FROM permission.approvals WHERE id = $1 AND tenant = $2`;
    return (await this.database.query<ApprovalRow>(sql, [id, tenant]))[0];
  }

  /** The one compare-and-set of approve, deny, cancel and expire. Past its time, an approval can only expire. */
  async close(approval: Approval, decision: string): Promise<void> {
    await this.database.query(
      `UPDATE permission.approvals
       SET state = $2, approval = $3, decision = $4, closed_at = now(), due_at = ${fromNow(`${DUE_APPROVALS.retryMs}`)}
       WHERE id = $1 AND state = 'pending' AND ($2 = 'expired') = (expires_at <= now())`,
      [approval.approval_id, approval.state, stringifyJson(approval), decision],
    );
  }

  async markCarriedOut(id: string): Promise<void> {
    await this.database.query('UPDATE permission.approvals SET due_at = NULL WHERE id = $1', [id]);
  }

  ofUser({ tenant, user }: Person): Promise<ApprovalRow[]> {
    const sql = `SELECT ${COLUMNS} FROM permission.approvals WHERE tenant = $1 AND "user" = $2 ORDER BY created_at`;
    return this.database.query(sql, [tenant, user]);
  }

  /** Only those that are carried out, or their requests would never end. */
  async deleteOfUser({ tenant, user }: Person): Promise<number> {
    const sql = 'DELETE FROM permission.approvals WHERE tenant = $1 AND "user" = $2 AND due_at IS NULL RETURNING 1';
    return (await this.database.query(sql, [tenant, user])).length;
  }

  /** They outlast the topics, so that no redelivery opens one again. The audit keeps the decisions for longer. */
  deleteOld(): Promise<boolean> {
    const where = `closed_at < now() - interval '${TOPIC_RETENTION_DAYS + 1} days' AND due_at IS NULL`;
    return deleteSome(this.database, 'permission.approvals', where);
  }
}
