import { Injectable } from '@nestjs/common';
import { type Approval, type ApprovalsQuery, type Caller, parseStored } from '@reach/contracts';
import { Database, textArray } from '@reach/database';
import { type Page, PageSearch } from './page.store.ts';

/** Reads permission's view of approvals. */
@Injectable()
export class ApprovalListStore {
  constructor(private readonly database: Database) {}

  /** Those under one of the caller's scopes, and those for its own user to confirm. An operator sees all. */
  async visibleTo(caller: Caller, scopes: string[], query: ApprovalsQuery & { id?: string }): Promise<Page<Approval>> {
    const search = new PageSearch(query);
    const state = query.state === 'all' ? undefined : query.state;
    const conditions = search.equal({ tenant: caller.tenant, id: query.id, state });
    if (!caller.operator) {
      conditions.push(`CASE decider WHEN 'other' THEN scope = ANY (${search.value(textArray(scopes))}::text[])
        ELSE "user" = ${search.value(caller.user)} AND agent <> ${search.value(caller.agent)} END`);
    }
    search.add('permission.approval_list', 'created_at', 'approval, octet_length(approval) AS bytes', conditions);
    const { rows, next } = await search.run<{ approval: string }>(this.database);
    return { rows: rows.map(({ approval }) => parseStored<Approval>(approval)), next };
  }
}
