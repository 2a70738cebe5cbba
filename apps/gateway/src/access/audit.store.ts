import { Injectable } from '@nestjs/common';
import type { AuditQuery } from '@reach/contracts';
import { Database, textArray } from '@reach/database';
import { type Page, PageSearch } from './page.store.ts';

/** A row of the ledger, or another record that is stored whole. */
export interface AuditRow {
  id: string;
  at: Date;
  agent: string;
  tool: string | null;
  status: string | null;
  call: string | null;
  event: string | null;
  record: string | null;
}

export interface RequestRow extends AuditRow {
  state: string;
  attempts: string | null;
}

const CALL_COLUMNS = `agent, tool, status, call, event, NULL AS record,
  coalesce(octet_length(call), 0) + coalesce(octet_length(event), 0) AS bytes`;
const OTHER_COLUMNS = 'agent, tool, status, NULL AS call, NULL AS event, record, octet_length(record) AS bytes';

/** Reads the executor's views. */
@Injectable()
export class AuditStore {
  constructor(private readonly database: Database) {}

  search(tenant: string, query: AuditQuery): Promise<Page<AuditRow>> {
    const { kind, agent, user, tool, resource, status } = query;
    const search = new PageSearch(query);
    const filters = search.equal({ tenant, agent, user, tool, resource, status });
    const bounds = Object.entries({ '>=': query.since, '<': query.until }).flatMap(([sign, time]) =>
      time === undefined ? [] : `${sign} to_timestamp(${search.value(Date.parse(time) / 1000)})`,
    );
    const within = (time: string) => [...filters, ...bounds.map((bound) => `${time} ${bound}`)];

    if (kind === undefined || kind === 'call') {
      for (const category of ['is_write', 'NOT is_write']) {
        const settled = ['settled_at IS NOT NULL', 'status IS NOT NULL', category];
        search.add('executor.calls', 'settled_at', CALL_COLUMNS, [...settled, ...within('settled_at')]);
      }
    }
    if (kind !== 'call')
      search.add('executor.audit_others', 'at', OTHER_COLUMNS, [...within('at'), ...search.equal({ kind })]);
    return search.run(this.database);
  }

  requests(keys: string[]): Promise<RequestRow[]> {
    return this.database.query(
      `SELECT id, coalesce(settled_at, now()) AS at, state, attempts, ${CALL_COLUMNS}
       FROM executor.calls WHERE id = ANY ($1::text[]) AND state <> 'withdrawn' ORDER BY id`,
      [textArray(keys)],
    );
  }

  /** The steps of a request's approval, and its resolution; oldest first. */
  about(tenant: string, agent: string, requestId: string): Promise<AuditRow[]> {
    return this.database.query(
      `SELECT id, at, ${OTHER_COLUMNS} FROM executor.audit_others
       WHERE tenant = $1 AND request_id = $2 AND agent = $3 ORDER BY at LIMIT 100`,
      [tenant, requestId, agent],
    );
  }
}
