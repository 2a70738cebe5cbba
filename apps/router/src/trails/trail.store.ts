import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { MINUTE_MS, type Person, type RunsQuery } from '@reach/contracts';
import { Database, deleteSome } from '@reach/database';
import { Lifecycle } from '@reach/runtime';

export interface KeptRun {
  id: string;
  seq: string;
  summary: string;
  state: string | null;
  event: string | null;
  resolution: string | null;
  /** Its result is out, and its state redacted. */
  is_kept: boolean;
}

const SWEEP_EVERY_MS = 10 * MINUTE_MS;
const ROWS_AT_ONCE = 1000;
const PERSONAL_PAGE = 50;
const COLUMNS = 'id, seq::text, summary, state, event, resolution, keep_until IS NOT NULL AS is_kept';
const TABLES = ['router.runs', 'router.conversations', 'router.routes'];

const DROP_OLD_TRAILS = `
  UPDATE router.runs SET state = NULL, trail_until = NULL, due_at = NULL WHERE id = ANY (ARRAY(
    SELECT id FROM router.runs WHERE trail_until < now() LIMIT ${ROWS_AT_ONCE} FOR UPDATE SKIP LOCKED))
  RETURNING 1`;

/** Lists, erases and expires what runs leave behind. */
@Injectable()
export class TrailStore implements OnApplicationBootstrap {
  constructor(
    private readonly database: Database,
    private readonly lifecycle: Lifecycle,
  ) {}

  onApplicationBootstrap(): void {
    this.lifecycle.every("the router's retention", SWEEP_EVERY_MS, () => this.sweep());
  }

  newest(tenant: string, { cursor, limit }: RunsQuery): Promise<Pick<KeptRun, 'seq' | 'summary' | 'state'>[]> {
    return this.database.query(
      `SELECT seq::text, summary, CASE WHEN keep_until IS NOT NULL THEN state END AS state
       FROM router.runs WHERE tenant = $1 AND ($2::bigint IS NULL OR seq < $2) ORDER BY runs.seq DESC LIMIT $3`,
      [tenant, cursor, limit],
    );
  }

  ofUser({ tenant, user }: Person, afterSeq = '0'): Promise<KeptRun[]> {
    return this.database.query(
      `SELECT ${COLUMNS} FROM router.runs WHERE tenant = $1 AND "user" = $2 AND seq > $3 ORDER BY runs.seq LIMIT ${PERSONAL_PAGE}`,
      [tenant, user, afterSeq],
    );
  }

  async blank(id: string, event: string | null, resolution: string | null): Promise<void> {
    await this.database.query(
      'UPDATE router.runs SET state = NULL, trail_until = NULL, due_at = NULL, event = $2, resolution = $3, version = version + 1 WHERE id = $1',
      [id, event, resolution],
    );
  }

  /** A user's conversations or routes, as they are stored. */
  async textsOf({ tenant, user }: Person, kind: 'conversations' | 'routes', remove = false): Promise<string[]> {
    const [column, where] = [kind === 'routes' ? 'route' : 'state', `router.${kind} WHERE tenant = $1 AND "user" = $2`];
    const sql = remove ? `DELETE FROM ${where} RETURNING '' AS text` : `SELECT ${column} AS text FROM ${where}`;
    return (await this.database.query<{ text: string }>(sql, [tenant, user])).map(({ text }) => text);
  }

  private async sweep(): Promise<boolean> {
    let more = (await this.database.query(DROP_OLD_TRAILS)).length === ROWS_AT_ONCE;
    for (const table of TABLES) if (await deleteSome(this.database, table, 'keep_until < now()')) more = true;
    return more;
  }
}
