import { Injectable } from '@nestjs/common';
import { type Caller, digest, parseStored, requestKey, stringifyJson } from '@reach/contracts';
import { Database, fromNow } from '@reach/database';
import { Lifecycle } from '@reach/runtime';
import type { Conversation } from '../asks/decision.ts';
import { summaryOf } from '../trails/trail.rules.ts';
import { isSettled, type Run, type RunRequest } from './run.ts';

export interface RunRow {
  user: string | null;
  fingerprint: string;
  version: number;
  published: boolean;
  settled: boolean;
  event: string | null;
  /** Absent once its trail has expired or been erased. */
  run?: Run;
}

export interface Spans {
  dueInMs?: number;
  trailMs?: number;
  keepMs?: number;
}

/** A session belongs to one agent and user. An ask without one may begin one under its own id. */
export const conversationKey = ({ caller, session, id }: Pick<RunRequest, 'caller' | 'session' | 'id'>): string =>
  digest(caller.tenant, caller.agent, caller.user, session ?? id);

// The conversation is saved with the run, unless a later turn has been saved already.
const SAVE = {
  name: 'save run',
  text: `
    WITH saved AS (
      INSERT INTO router.runs AS runs (id, tenant, "user", fingerprint, version, settled, summary, state, event, resolution, due_at)
      VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, ${fromNow('$11')})
      ON CONFLICT (id) DO UPDATE SET version = $5, settled = $6, summary = $7, state = $8, event = $9, resolution = $10,
        due_at = excluded.due_at,
        published = runs.published AND (runs.event, runs.resolution) IS NOT DISTINCT FROM (excluded.event, excluded.resolution)
      WHERE runs.version = $5 - 1
      RETURNING 1),
    talk AS (
      INSERT INTO router.conversations AS talk (id, tenant, "user", agent, state, turn_at, keep_until)
      SELECT $12::text, $2, $3, $13::text, $14::text, $15::float8, ${fromNow('$16')} FROM saved WHERE $14::text IS NOT NULL
      ON CONFLICT (id) DO UPDATE SET state = excluded.state, turn_at = excluded.turn_at, keep_until = excluded.keep_until
      WHERE talk.turn_at <= excluded.turn_at)
    SELECT FROM saved`,
};

const FIND = {
  name: 'find run',
  text: 'SELECT "user", fingerprint, version, published, settled, event, resolution, state FROM router.runs WHERE id = $1',
};

const MARK_PUBLISHED = {
  name: 'mark run published',
  text: `
    UPDATE router.runs SET published = true, state = coalesce($3, state), due_at = ${fromNow('$4')},
      trail_until = coalesce(trail_until, ${fromNow('$5')}), keep_until = coalesce(keep_until, ${fromNow('$6')})
    WHERE id = $1 AND version = $2`,
};

export const DUE_RUNS = { table: 'router.runs', returning: 'id', retryMs: 30_000 };

/** The events have columns of their own. */
const stateOf = ({ event: _, resolution: __, ...state }: Run) => stringifyJson(state);

/** The SQL of runs in progress. Every method waits out an outage. */
@Injectable()
export class RunStore {
  constructor(
    private readonly database: Database,
    private readonly lifecycle: Lifecycle,
  ) {}

  async find(key: string): Promise<RunRow | undefined> {
    const [row] = await this.query<RunRow & { state: string | null; resolution: string | null }>(FIND, [key]);
    if (!row?.state) return row;
    const events = { event: row.event ?? undefined, resolution: row.resolution ?? undefined };
    return { ...row, run: { ...parseStored<Run>(row.state), ...events } };
  }

  /** Version 1 makes the row. False if the row is not at the version before this one. */
  async save(run: Run, version: number, { dueInMs, trailMs }: Spans, conversation?: Conversation): Promise<boolean> {
    const { request } = run;
    const { tenant, user, agent } = request.caller;
    const identity = [requestKey(request), tenant, user, request.fingerprint, version];
    const content = [isSettled(run), stringifyJson(summaryOf(run)), stateOf(run), run.event, run.resolution, dueInMs];
    const talk = [
      conversationKey(request),
      agent,
      conversation && stringifyJson(conversation),
      conversation?.at,
      trailMs,
    ];
    return (await this.query(SAVE, [...identity, ...content, ...talk])).length > 0;
  }

  /** `kept` replaces the state. Without `dueInMs` the row is never due again. */
  async markPublished(key: string, version: number, { dueInMs, trailMs, keepMs }: Spans, kept?: Run): Promise<void> {
    await this.query(MARK_PUBLISHED, [key, version, kept && stateOf(kept), dueInMs, trailMs, keepMs]);
  }

  async makeAllDue(): Promise<void> {
    await this.query('UPDATE router.runs SET due_at = now() WHERE due_at IS NOT NULL', []);
  }

  async conversationOf(request: Pick<RunRequest, 'caller' | 'session' | 'id'>): Promise<Conversation | undefined> {
    const [row] = await this.query<{ state: string }>(
      { name: 'find conversation', text: 'SELECT state FROM router.conversations WHERE id = $1' },
      [conversationKey(request)],
    );
    return row && parseStored(row.state);
  }

  /** A user's conversations with any agent; without a user, the agent's own. */
  async forgetConversations({ tenant, agent, user }: Caller): Promise<void> {
    const whose = user === undefined ? '"user" IS NULL AND agent = $2' : '"user" = $2';
    await this.query(`DELETE FROM router.conversations WHERE tenant = $1 AND ${whose}`, [tenant, user ?? agent]);
  }

  private query<Row>(sql: Parameters<Database['query']>[0], values: unknown[]): Promise<Row[]> {
    return this.lifecycle.persist(() => this.database.query<Row>(sql, values));
  }
}
