import { type Database, deleteSome, migration } from '@reach/database';

export interface Revocation {
  tenant: string;
  kind: 'token' | 'user' | 'agent';
  /** The name, or a token's digest. */
  subject: string;
  by: string;
  reason: string | null;
  at: Date;
  /** When a token would have expired anyway. A name has one row, which stays. */
  until: Date | null;
}

export const revocationsMigration = migration(
  'Revocations',
  1798848001240,
  `CREATE TABLE identity.revocations (
     id text PRIMARY KEY, tenant text NOT NULL, kind text NOT NULL, subject text NOT NULL,
     by text NOT NULL, reason text, at timestamptz NOT NULL, until timestamptz);
   CREATE INDEX revocations_by_time ON identity.revocations (at)`,
);

const COLUMNS = 'tenant, kind, subject, by, reason, at, until';
const SINCE = { name: 'revocations', text: `SELECT ${COLUMNS} FROM identity.revocations WHERE at > $1` };

export const revocationId = (tenant: string, kind: Revocation['kind'], subject: string): string =>
  `${tenant}/${kind}/${subject}`;

export class RevocationStore {
  constructor(private readonly database: Database) {}

  since(time: number): Promise<Revocation[]> {
    return this.database.query(SINCE, [new Date(time)]);
  }

  newest(tenant: string): Promise<Revocation[]> {
    const sql = `SELECT ${COLUMNS} FROM identity.revocations WHERE tenant = $1 ORDER BY at DESC LIMIT 1000`;
    return this.database.query(sql, [tenant]);
  }

  async add({ tenant, kind, subject, by, reason, at, until }: Revocation): Promise<void> {
    await this.database.query(
      `INSERT INTO identity.revocations (id, ${COLUMNS}) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
       ON CONFLICT (id) DO UPDATE SET by = $5, reason = $6, at = $7`,
      [revocationId(tenant, kind, subject), tenant, kind, subject, by, reason, at, until],
    );
  }

  /** A token is judged by when its request was published, so its revocation must outlast the topic too. */
  deleteOld(days: number): Promise<boolean> {
    return deleteSome(this.database, 'identity.revocations', "until < now() - $1 * interval '1 day'", [days]);
  }
}
