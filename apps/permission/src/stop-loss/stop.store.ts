import { Injectable } from '@nestjs/common';
import type { StopLoss } from '@reach/catalog';
import { type Caller, digest, type EventData, type Person, type ResetStops, type Stop } from '@reach/contracts';
import { Database, deleteSome, fromNow, migration, type Schema } from '@reach/database';

const CREATE = `
CREATE TABLE permission.stops (
  id text PRIMARY KEY,
  tenant text NOT NULL,
  agent text NOT NULL,
  "user" text,
  domain text NOT NULL,
  reason text NOT NULL,
  since timestamptz NOT NULL,
  until timestamptz NOT NULL,
  counts_from timestamptz NOT NULL
);
CREATE INDEX stops_by_end ON permission.stops (until)`;

export const stopSchema: Schema = { entities: [], migrations: [migration('Stops', 1798848001230, CREATE)] };

export interface StopRow extends Stop {
  id: string;
  tenant: string;
}

export const stopIdOf = ({ tenant, agent, user }: Caller, domain: string): string =>
  digest(tenant, agent, user, domain);

const COLUMNS = 'id, tenant, agent, "user", domain, reason, since, until';
const ACTIVE = { name: 'active stops', text: `SELECT ${COLUMNS} FROM permission.stops WHERE until > now()` };

const OWN_CALLS = `FROM executor.calls
  WHERE tenant = $2 AND agent = $3 AND "user" IS NOT DISTINCT FROM $4 AND tool = ANY ($5::text[])`;
const since = (span: string) =>
  `settled_at > greatest(now() - interval '${span}', (SELECT counts_from FROM permission.stops WHERE id = $1))`;

// Read from the ledger, so a redelivery counts once and a success needs no message to end a run of denials.
const EVIDENCE = `
  WITH denials AS (
    SELECT settled_at ${OWN_CALLS} AND strike = 'denial' AND ${since('15 minutes')} ORDER BY settled_at DESC LIMIT $6)
  SELECT
    CASE WHEN (SELECT count(*) FROM denials) < $6 THEN false ELSE NOT EXISTS (
      SELECT ${OWN_CALLS} AND is_write = ANY ('{true,false}') AND status NOT IN ('rejected', 'cancelled')
        AND settled_at > (SELECT min(settled_at) FROM denials)) END AS denials,
    EXISTS (SELECT ${OWN_CALLS} AND strike = 'failure' AND ${since('1 minute')} OFFSET $7) AS failures`;

@Injectable()
export class StopStore {
  constructor(private readonly database: Database) {}

  active(): Promise<StopRow[]> {
    return this.rows(ACTIVE);
  }

  /** Which of its limits the caller has reached with these tools, since its last stop began or was reset. */
  async evidence(id: string, { tenant, agent, user }: Caller, tools: string[], { denials, failures }: StopLoss) {
    const values = [id, tenant, agent, user, tools, denials, failures];
    return (await this.database.query<{ denials: boolean; failures: boolean }>(EVIDENCE, values))[0];
  }

  /** Nothing, if another replica was first. */
  async begin(caller: Caller, domain: string, reason: string, lastsMs: number): Promise<StopRow | undefined> {
    const [row] = await this.rows(
      `INSERT INTO permission.stops AS stop VALUES ($1, $2, $3, $4, $5, $6, now(), ${fromNow('$7')}, now())
       ON CONFLICT (id) DO UPDATE SET reason = $6, since = now(), until = excluded.until, counts_from = now()
       WHERE stop.until <= now() RETURNING ${COLUMNS}`,
      [stopIdOf(caller, domain), caller.tenant, caller.agent, caller.user, domain, reason, lastsMs],
    );
    return row;
  }

  /** The rows stay, to say from when strikes count again. */
  end({ tenant, agent, user, domain }: EventData<typeof ResetStops>): Promise<StopRow[]> {
    return this.rows(
      `UPDATE permission.stops SET until = now(), counts_from = now()
       WHERE until > now() AND tenant = $1 AND agent = $2
         AND ($3::text IS NULL OR "user" = $3) AND ($4::text IS NULL OR domain = $4) RETURNING ${COLUMNS}`,
      [tenant, agent, user, domain],
    );
  }

  async deleteOfUser({ tenant, user }: Person): Promise<number> {
    const sql = 'DELETE FROM permission.stops WHERE tenant = $1 AND "user" = $2 RETURNING 1';
    return (await this.database.query(sql, [tenant, user])).length;
  }

  deleteOld(): Promise<boolean> {
    return deleteSome(this.database, 'permission.stops', "until < now() - interval '1 day'");
  }

  private async rows(...query: Parameters<Database['query']>): Promise<StopRow[]> {
    type Row = Omit<StopRow, 'since' | 'until' | 'user'> & { since: Date; until: Date; user: string | null };
    return (await this.database.query<Row>(...query)).map((row) => ({
      ...row,
      user: row.user ?? undefined,
      since: row.since.toISOString(),
      until: row.until.toISOString(),
    }));
  }
}
