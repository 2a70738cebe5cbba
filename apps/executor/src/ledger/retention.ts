import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { Catalog } from '@reach/catalog';
import { MINUTE_MS, TenantSettings } from '@reach/contracts';
import { Database, deleteSome } from '@reach/database';
import { Lifecycle } from '@reach/runtime';
import { AuditEventStore } from '../audit/audit-event.store.ts';

const SWEEP_EVERY_MS = 10 * MINUTE_MS;
const DEFAULT_RETENTION = TenantSettings.parse({}).retention;

// One index probe per tenant, and it finds those that have left the catalog too.
const TENANTS_IN_LEDGER = `
  WITH RECURSIVE tenants AS (
    SELECT min(tenant) AS tenant FROM executor.ledger WHERE settled_at IS NOT NULL
    UNION ALL
    SELECT (SELECT min(tenant) FROM executor.ledger WHERE settled_at IS NOT NULL AND tenant > tenants.tenant)
    FROM tenants WHERE tenant IS NOT NULL)
  SELECT tenant FROM tenants WHERE tenant IS NOT NULL`;

const EXPIRED = "tenant = $1 AND is_write = $2 AND settled_at < now() - $3 * interval '1 day'";

@Injectable()
export class LedgerRetention implements OnApplicationBootstrap {
  constructor(
    private readonly catalog: Catalog,
    private readonly database: Database,
    private readonly events: AuditEventStore,
    private readonly lifecycle: Lifecycle,
  ) {}

  onApplicationBootstrap(): void {
    this.lifecycle.every("the ledger's retention", SWEEP_EVERY_MS, () => this.sweep());
  }

  private async sweep(): Promise<boolean> {
    let more = false;
    for (const { tenant } of await this.database.query<{ tenant: string }>(TENANTS_IN_LEDGER)) {
      const { read_days, write_days } = await this.retentionOf(tenant);
      for (const [isWrite, days] of [
        [false, read_days],
        [true, write_days],
      ]) {
        if (await deleteSome(this.database, 'executor.ledger', EXPIRED, [tenant, isWrite, days])) more = true;
      }
    }
    for (const tenant of await this.events.tenants()) {
      if (await this.events.deleteOlder(tenant, (await this.retentionOf(tenant)).write_days)) more = true;
    }
    return more;
  }

  private async retentionOf(tenant: string): Promise<typeof DEFAULT_RETENTION> {
    return (await this.catalog.current(tenant))?.settings.retention ?? DEFAULT_RETENTION;
  }
}
