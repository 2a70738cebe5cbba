import { Injectable } from '@nestjs/common';
import type { Person } from '@reach/contracts';
import { Columns, Database } from '@reach/database';

export interface UserCall {
  id: string;
  /** With `id`, where the next page begins. */
  at: string;
  call: string;
  event: string;
  resolution: string | null;
}

export interface UserRecord {
  id: string;
  record: string;
}

const PAGE = 100;

const CALLS = `
  SELECT id, settled_at::text AS at, call, event, resolution FROM executor.ledger
  WHERE tenant = $1 AND "user" = $2 AND settled_at >= $3::timestamptz AND (settled_at, id) > ($3::timestamptz, $4)
    AND state = 'settled' AND call IS NOT NULL
  ORDER BY settled_at, id LIMIT ${PAGE}`;

const BLANKED_CALLS = new Columns<UserCall>({
  id: (row) => row.id,
  call: (row) => row.call,
  event: (row) => row.event,
  resolution: (row) => row.resolution,
});

// A resolved row's status is read from `outcome`, so it keeps one. An `unknown` that is still being looked into is left
// alone, because that takes its arguments.
const BLANK_CALLS = `
  UPDATE executor.ledger SET call = given.call, event = given.event, resolution = given.resolution,
    outcome = CASE WHEN resolved_status IS NOT NULL THEN json_build_object('status', resolved_status)::text END,
    attempts = NULL, task = NULL, report = NULL
  FROM ${BLANKED_CALLS.table}
  WHERE ledger.id = ANY ($1::text[]) AND ledger.id = given.id AND (ledger.resolution IS NULL) = (given.resolution IS NULL)
    AND NOT (status = 'unknown' AND ledger.resolution IS NULL AND due_at IS NOT NULL)
  RETURNING 1`;

const BLANKED_RECORDS = new Columns<UserRecord>({ id: (row) => row.id, record: (row) => row.record });

/** One user's rows in the ledger and the audit. */
@Injectable()
export class UserRecordsStore {
  constructor(private readonly database: Database) {}

  callsAfter({ tenant, user }: Person, last?: Pick<UserCall, 'at' | 'id'>): Promise<UserCall[]> {
    return this.database.query(CALLS, [tenant, user, last?.at ?? '-infinity', last?.id ?? '']);
  }

  openCalls({ tenant, user }: Person): Promise<{ call: string; state: string }[]> {
    return this.database.query(
      `SELECT call, state FROM executor.ledger
       WHERE (due_at IS NOT NULL OR state = 'held') AND tenant = $1 AND "user" = $2 AND settled_at IS NULL`,
      [tenant, user],
    );
  }

  /** Returns how many it blanked. A row that has moved on since it was read is left. */
  async blankCalls(rows: UserCall[]): Promise<number> {
    return (await this.database.query(BLANK_CALLS, BLANKED_CALLS.of(rows))).length;
  }

  recordsAfter({ tenant, user }: Person, lastId = ''): Promise<UserRecord[]> {
    return this.database.query(
      `SELECT id, record FROM executor.audit_events WHERE tenant = $1 AND "user" = $2 AND id > $3 ORDER BY id LIMIT ${PAGE}`,
      [tenant, user, lastId],
    );
  }

  /** What a user did as an admin is the tenant's record, and stays. */
  async blankRecords(rows: UserRecord[]): Promise<number> {
    const blanked = await this.database.query(
      `UPDATE executor.audit_events SET record = given.record FROM ${BLANKED_RECORDS.table}
       WHERE audit_events.id = ANY ($1::text[]) AND audit_events.id = given.id AND kind <> 'admin' RETURNING 1`,
      BLANKED_RECORDS.of(rows),
    );
    return blanked.length;
  }
}
