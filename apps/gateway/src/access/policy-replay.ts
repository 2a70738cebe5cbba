import { Injectable } from '@nestjs/common';
import { Catalog, Revision, verdictOf } from '@reach/catalog';
import {
  DAY_MS,
  type DecidedCall,
  isoTime,
  parseStored,
  type PolicyChanges,
  type TenantDefinition,
} from '@reach/contracts';
import { AuditStore } from './audit.store.ts';

const RECENT = { days: 7, calls: 10_000 };
const MAX_LISTED = 200;

/** Judges recent calls by the policy in force and by a draft. Quotas and look-ups are left out of both. */
@Injectable()
export class PolicyReplay {
  constructor(
    private readonly catalog: Catalog,
    private readonly store: AuditStore,
  ) {}

  async run(tenant: string, definition: TenantDefinition): Promise<PolicyChanges> {
    const report: PolicyChanges = { replayed: 0, changed: 0, changes: [] };
    const current = await this.catalog.expect(tenant);
    if (!current) return report;
    const draft = new Revision(tenant, 'draft', definition);
    const since = isoTime(Date.now() - RECENT.days * DAY_MS);

    let cursor: string | undefined;
    do {
      const limit = Math.min(500, RECENT.calls - report.replayed);
      const { rows, next } = await this.store.search(tenant, { kind: 'call', since, limit, cursor });
      for (const row of rows) {
        const call = row.call === null ? undefined : parseStored<DecidedCall>(row.call);
        if (!call?.origin) continue;
        report.replayed++;
        const [from, to] = [verdictOf(current, call), verdictOf(draft, call)];
        if (from.verdict === to.verdict || report.changed++ >= MAX_LISTED) continue;
        const { agent, user } = call.caller;
        report.changes.push({
          time: row.at.toISOString(),
          agent,
          user,
          request_id: call.id,
          tool: call.tool,
          from,
          to,
        });
      }
      cursor = next;
    } while (cursor && report.replayed < RECENT.calls);
    return report;
  }
}
