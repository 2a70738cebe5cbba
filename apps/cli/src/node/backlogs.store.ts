import { type Database, textArray } from '@reach/database';

export interface Backlog {
  tenant: string;
  count: number;
  oldestSeconds: number;
}

// Tenant by tenant, because the indexes begin with it, and so that a tenant with nothing waiting reads zero.
const backlogOf = (time: string, rows: string) => (database: Database, tenants: string[]) =>
  database.query<Backlog>(
    `SELECT name AS tenant, count, "oldestSeconds" FROM unnest($1::text[]) AS name, LATERAL (
       SELECT count(*)::int, coalesce(extract(epoch FROM now() - min(${time})), 0)::float8 AS "oldestSeconds"
       FROM ${rows} tenant = name) AS backlog`,
    [textArray(tenants)],
  );

export const unresolvedWrites = backlogOf('settled_at', 'executor.unresolved WHERE');
export const pendingApprovals = backlogOf('created_at', "permission.approval_list WHERE state = 'pending' AND");
