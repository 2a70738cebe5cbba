import type { Database } from '@reach/database';
import type { Lifecycle } from '@reach/runtime';
import type { Catalog } from './catalog.ts';
import { readStamps } from './stamps.store.ts';
import type { Switches } from './switches.ts';

const POLL_MS = 500;

/** Reads both, and keeps following them. While nothing changes, a round is one row, however many tenants there are. */
export async function followCatalog(
  database: Database,
  lifecycle: Lifecycle,
  catalog: Catalog,
  switches: Switches,
): Promise<void> {
  const round = async () => {
    const stamps = await readStamps(database);
    if (stamps?.disabled !== switches.stamp) await switches.refresh();
    if (stamps?.heads !== catalog.stamp) await catalog.refresh();
  };
  await round();
  lifecycle.every('following the catalog', POLL_MS, round);
}
