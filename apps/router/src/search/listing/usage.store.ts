import { Injectable } from '@nestjs/common';
import type { Caller } from '@reach/contracts';
import { Database } from '@reach/database';

const latest = (isWrite: boolean) => `
  (SELECT agent, tool, status FROM executor.tool_uses WHERE tenant = $1 AND is_write = ${isWrite}
   ORDER BY settled_at DESC LIMIT 5000)`;

const MOST_CALLED = `
  SELECT tool FROM (${latest(false)} UNION ALL ${latest(true)}) AS latest
  WHERE agent = $2 AND status = 'succeeded' AND tool NOT LIKE 'reach.%'
  GROUP BY tool ORDER BY count(*) DESC, tool LIMIT 200`;

/** Read from the ledger, so that counting costs a call nothing. */
@Injectable()
export class UsageStore {
  constructor(private readonly database: Database) {}

  /** The tools that the agent called most, within its tenant's latest reads and writes. */
  async mostCalled({ tenant, agent }: Caller): Promise<string[]> {
    return (await this.database.query<{ tool: string }>(MOST_CALLED, [tenant, agent])).map(({ tool }) => tool);
  }
}
