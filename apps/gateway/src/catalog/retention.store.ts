import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { Catalog } from '@reach/catalog';
import { HOUR_MS, TenantSettings, TOPIC_RETENTION_DAYS } from '@reach/contracts';
import { Database } from '@reach/database';
import { Lifecycle } from '@reach/runtime';

const KEPT_ENTRIES = 50;
const DEFAULT_RETENTION = TenantSettings.parse({}).retention;

const CROWDED = `SELECT tenant, max(number) AS newest FROM catalog.history GROUP BY tenant HAVING count(*) > ${KEPT_ENTRIES}`;

// An entry was current until the next one was made.
const SWEEP_HISTORY = `
  DELETE FROM catalog.history WHERE tenant = $1 AND number <= $2 AND number < (
    SELECT max(number) FROM catalog.history WHERE tenant = $1 AND time < now() - $3 * interval '1 day')`;

// A revision's id is too long to be in a call's text by chance.
const SWEEP_REVISIONS = `
  DELETE FROM catalog.revisions WHERE (tenant, id) IN (
    SELECT tenant, id FROM catalog.revisions AS old
    WHERE NOT EXISTS (SELECT 1 FROM catalog.history WHERE tenant = old.tenant AND revision = old.id)
      AND NOT EXISTS (SELECT 1 FROM executor.open_calls WHERE tenant = old.tenant AND strpos(call, old.id) > 0)
    FOR UPDATE SKIP LOCKED)`;

/** A revision outlives the records of the calls that were made under it, and stays while an open call names it. */
@Injectable()
export class RevisionRetention implements OnApplicationBootstrap {
  constructor(
    private readonly catalog: Catalog,
    private readonly database: Database,
    private readonly lifecycle: Lifecycle,
  ) {}

  onApplicationBootstrap(): void {
    this.lifecycle.every("the catalog's retention", HOUR_MS, () => this.sweep());
  }

  private async sweep(): Promise<void> {
    for (const { tenant, newest } of await this.database.query<{ tenant: string; newest: number }>(CROWDED)) {
      const { read_days, write_days } = (await this.catalog.current(tenant))?.settings.retention ?? DEFAULT_RETENTION;
      const days = Math.max(read_days, write_days) + TOPIC_RETENTION_DAYS;
      await this.database.query(SWEEP_HISTORY, [tenant, newest - KEPT_ENTRIES, days]);
    }
    await this.database.query(SWEEP_REVISIONS);
  }
}
