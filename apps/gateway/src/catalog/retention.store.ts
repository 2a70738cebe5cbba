import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { HOUR_MS } from '@reach/contracts';
import { Database } from '@reach/database';
import { Lifecycle } from '@reach/runtime';

const KEPT_ENTRIES = 50;
/** Outlasts the topics, and so every message that names a revision. */
const KEPT_DAYS = 35;

// An entry was current until the next one was made. A revision's id can't be in a call's text by chance.
const SWEEP_HISTORY = `
  DELETE FROM catalog.history AS old
  WHERE number <= (SELECT max(number) FROM catalog.history WHERE tenant = old.tenant) - ${KEPT_ENTRIES}
    AND (SELECT time FROM catalog.history WHERE tenant = old.tenant AND number > old.number ORDER BY number LIMIT 1)
      < now() - interval '${KEPT_DAYS} days'`;

const SWEEP_REVISIONS = `
  DELETE FROM catalog.revisions WHERE (tenant, id) IN (
    SELECT tenant, id FROM catalog.revisions AS old
    WHERE NOT EXISTS (SELECT 1 FROM catalog.history WHERE tenant = old.tenant AND revision = old.id)
      AND NOT EXISTS (SELECT 1 FROM executor.open_calls WHERE tenant = old.tenant AND strpos(call, old.id) > 0)
    FOR UPDATE SKIP LOCKED)`;

/** Forgets old history, and then the revisions that neither the history nor an open call names. */
@Injectable()
export class RevisionRetention implements OnApplicationBootstrap {
  constructor(
    private readonly database: Database,
    private readonly lifecycle: Lifecycle,
  ) {}

  onApplicationBootstrap(): void {
    this.lifecycle.every("the catalog's retention", HOUR_MS, async () => {
      await this.database.query(SWEEP_HISTORY);
      await this.database.query(SWEEP_REVISIONS);
    });
  }
}
