import { Injectable } from '@nestjs/common';
import type { Revision } from '@reach/catalog';
import {
  type Caller,
  DAY_MS,
  type LabelledRoute,
  parseStored,
  requestKey,
  type RunsQuery,
  stringifyJson,
} from '@reach/contracts';
import { Database, fromNow } from '@reach/database';

// An auditor's word outranks the user's.
const SAVE = `
  INSERT INTO router.routes AS routes (id, tenant, "user", by, route, keep_until) VALUES ($1, $2, $3, $4, $5, ${fromNow('$6')})
  ON CONFLICT (id) DO UPDATE SET by = excluded.by, route = excluded.route, keep_until = excluded.keep_until
  WHERE routes.by = 'user' OR excluded.by = 'auditor'`;

/** The routes that someone has confirmed or corrected, one per ask. */
@Injectable()
export class RouteStore {
  constructor(private readonly database: Database) {}

  /** `asker` made the ask. Its text must have been redacted. */
  async save(asker: Caller, route: LabelledRoute, { settings }: Revision): Promise<void> {
    const key = requestKey({ caller: asker, id: route.id });
    await this.database.query(SAVE, [
      key,
      asker.tenant,
      asker.user,
      route.by,
      stringifyJson(route),
      settings.asks.route_days * DAY_MS,
    ]);
  }

  async newest(tenant: string, { cursor, limit }: RunsQuery): Promise<{ seq: string; route: LabelledRoute }[]> {
    const rows = await this.database.query<{ seq: string; route: string }>(
      `SELECT seq::text, route FROM router.routes WHERE tenant = $1 AND ($2::bigint IS NULL OR seq < $2)
       ORDER BY routes.seq DESC LIMIT $3`,
      [tenant, cursor, limit],
    );
    return rows.map(({ seq, route }) => ({ seq, route: parseStored(route) }));
  }
}
