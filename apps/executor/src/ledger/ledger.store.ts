import { Injectable } from '@nestjs/common';
import { type Caller, MIB, type Status, stringifyJson } from '@reach/contracts';
import { Columns, Database, fromNow, type Statement, textArray } from '@reach/database';
import { Batcher, Lifecycle } from '@reach/runtime';
import type { LedgerRow, State } from './ledger-row.ts';
import type { Strike } from './strike.rules.ts';

/** The state that a row enters. */
export interface Step {
  id: string;
  state: State;
  epoch: string;
  dueInMs?: number;
  status?: Status;
  replayed?: boolean;
  /** True if a redelivery would publish it again, so that the row needs no outbox. */
  published?: boolean;
  event?: string;
  outcome?: string;
  attempts?: string;
  task?: string;
  strike?: Strike;
}

export interface NewRow extends Step {
  caller: Caller;
  tool?: string;
  isWrite: boolean;
  resource?: string;
  fingerprint?: string;
  call?: string;
  key?: string;
  keyContent?: string;
  lock?: string;
  /** The call's approval has ended, so it may take the place of its held row. */
  endsHold?: boolean;
}

export interface Change extends Step {
  fromEpoch: string;
  keepsKey: boolean;
  unseen?: boolean;
}

export interface Wanted {
  id: string;
  key?: string;
  lock?: string;
}

const STEP_COLUMNS = {
  id: (step: Step) => step.id,
  state: (step: Step) => step.state,
  epoch: (step: Step) => step.epoch,
  due_in_ms: (step: Step) => step.dueInMs,
  status: (step: Step) => step.status,
  replayed: (step: Step) => step.replayed ?? false,
  published: (step: Step) => step.published ?? false,
  event: (step: Step) => step.event,
  outcome: (step: Step) => step.outcome,
  attempts: (step: Step) => step.attempts,
  task: (step: Step) => step.task,
  strike: (step: Step) => step.strike,
};

const NEW_ROWS = new Columns<NewRow>({
  ...STEP_COLUMNS,
  tenant: (row) => row.caller.tenant,
  agent: (row) => row.caller.agent,
  user_id: (row) => row.caller.user,
  tool: (row) => row.tool,
  is_write: (row) => row.isWrite,
  resource: (row) => row.resource,
  fingerprint: (row) => row.fingerprint,
  call: (row) => row.call,
  key: (row) => row.key,
  key_content: (row) => row.keyContent,
  lock: (row) => row.lock,
});
const CHANGES = new Columns<Change>({
  ...STEP_COLUMNS,
  from_epoch: (row) => row.fromEpoch,
  keeps_key: (row) => row.keepsKey,
  unseen: (row) => row.unseen ?? false,
});

type Postponement = Pick<Step, 'id' | 'epoch' | 'dueInMs'>;
const POSTPONEMENTS = new Columns<Postponement>({
  id: (row) => row.id,
  epoch: (row) => row.epoch,
  due_in_ms: (row) => row.dueInMs,
});

// Naming the ids once more keeps the planner on the primary key, however young the table is.
const GIVEN_ROWS = 'ledger.id = ANY ($1::text[]) AND ledger.id = given.id';
// Hidden from the statistics. They say that hardly any row is open, and the join would then compare all with all.
const IS_OPEN = "ledger.state || '' <> 'settled'";
const SETTLED_AT = "CASE WHEN given.state IN ('settled', 'run', 'withdrawn') THEN now() END";

/** A report that arrived in the meantime must be looked at, whatever time was asked for. */
const dueAt = (row: string) => `CASE
  WHEN report IS NOT NULL AND resolution IS NULL AND (${row}.state = 'waiting' OR ${row}.status = 'unknown') THEN now()
  ELSE ${fromNow('given.due_in_ms')} END`;

const DECIDED_COLUMNS = `resource, call, key, key_content, lock, state, epoch, status, replayed, published, event,
  outcome, attempts, task, strike, due_at, settled_at`;

const INSERT = `
  INSERT INTO executor.ledger (id, tenant, agent, "user", tool, is_write, fingerprint, ${DECIDED_COLUMNS})
  SELECT id, tenant, agent, user_id, tool, is_write::boolean, fingerprint, resource, call, key, key_content,
    lock, state, epoch, status, replayed::boolean, published::boolean, event, outcome, attempts, task, strike,
    ${fromNow('due_in_ms')}, ${SETTLED_AT}
  FROM ${NEW_ROWS.table}`;

const UNIQUE_VIOLATION = '23505';

/** The epochs of the rows that a statement changed, in one row, which is far cheaper to send and read than many. */
const wonBy = (sql: string) =>
  `WITH won AS (${sql} RETURNING ledger.epoch) SELECT string_agg(epoch, ' ') AS epochs FROM won`;

export const LEDGER_STATEMENTS = {
  // In one order, so that two replicas' batches wait for each other instead of deadlocking.
  insert: wonBy(`${INSERT} ON CONFLICT DO NOTHING`),
  endHold: `${INSERT}
    ON CONFLICT (id) DO UPDATE SET (${DECIDED_COLUMNS}) = (${DECIDED_COLUMNS.replaceAll(/\w+/g, 'excluded.$&')})
    WHERE ledger.state = 'held' AND ledger.fingerprint = excluded.fingerprint
      AND NOT EXISTS (
        SELECT FROM executor.ledger other
        WHERE (other.lock = excluded.lock OR other.key = excluded.key) AND other.id <> excluded.id)
    RETURNING epoch`,
  change: wonBy(`
    UPDATE executor.ledger SET state = given.state, epoch = given.epoch, status = given.status,
      replayed = given.replayed::boolean, published = given.published::boolean, event = given.event, outcome = given.outcome,
      attempts = coalesce(given.attempts, ledger.attempts), task = given.task, strike = given.strike, lock = NULL,
      key = CASE WHEN given.keeps_key::boolean THEN key END, unseen = ledger.unseen OR given.unseen::boolean,
      due_at = ${dueAt('given')}, settled_at = ${SETTLED_AT}
    FROM ${CHANGES.table}
    WHERE ${GIVEN_ROWS} AND ledger.epoch = given.from_epoch AND ${IS_OPEN}`),
  postpone: wonBy(`
    UPDATE executor.ledger SET published = state <> 'claimed', due_at = ${dueAt('ledger')}
    FROM ${POSTPONEMENTS.table}
    WHERE ${GIVEN_ROWS} AND ledger.epoch = given.epoch`),
  find: `
    SELECT id, "user", fingerprint, state, epoch, status, resolved_status AS "resolvedStatus", key,
      key_content AS "keyContent", unseen, lock, event, outcome,
      extract(epoch FROM now() - settled_at)::float8 * 1000 AS "settledAgoMs",
      key IS NOT NULL AND EXISTS (
        SELECT FROM executor.ledger later
        WHERE later.tenant = ledger.tenant AND later.resource = ledger.resource AND later.settled_at > ledger.settled_at
          AND later.is_write AND NOT later.replayed AND coalesce(later.resolved_status, later.status) = 'succeeded'
      ) AS superseded
    FROM executor.ledger
    WHERE id = ANY ($1::text[]) OR key = ANY ($2::text[]) OR lock = ANY ($3::text[])`,
};

const statement = (name: keyof typeof LEDGER_STATEMENTS): Statement => ({
  name: `ledger ${name}`,
  text: LEDGER_STATEMENTS[name],
});

const BATCH_LIMITS = {
  maxBytes: 16 * MIB,
  bytesOf: ({ call, event, outcome }: Partial<NewRow>) =>
    (call?.length ?? 0) + (event?.length ?? 0) + (outcome?.length ?? 0),
};

const orderOf = (row: NewRow) => row.lock ?? row.key ?? row.id;

/** The ledger's SQL. Every method waits out an outage: an outcome in hand must not be lost to one. */
@Injectable()
export class LedgerStore {
  private readonly inserts = new Batcher<NewRow, boolean>((rows) => {
    const ordered = rows.toSorted((a, b) => (orderOf(a) < orderOf(b) ? -1 : orderOf(a) > orderOf(b) ? 1 : 0));
    return this.winners(statement('insert'), NEW_ROWS.of(ordered), rows);
  }, BATCH_LIMITS);

  private readonly changes = new Batcher<Change, boolean>(
    (rows) => this.winners(statement('change'), CHANGES.of(rows), rows),
    BATCH_LIMITS,
  );

  private readonly postponements = new Batcher<Postponement, boolean>((rows) =>
    this.winners(statement('postpone'), POSTPONEMENTS.of(rows), rows),
  );

  private readonly searches = new Batcher<Wanted, LedgerRow[]>(
    async (wanted) => {
      const fields = ['id', 'key', 'lock'] as const;
      const rows = await this.query<LedgerRow>(
        statement('find'),
        fields.map((field) => textArray(wanted.flatMap((one) => one[field] ?? []))),
      );
      const indexes = fields.map((field) => ({ field, rows: new Map(rows.map((row) => [row[field], row])) }));
      return wanted.map((one) =>
        indexes.flatMap(({ field, rows: index }) => (one[field] && index.get(one[field])) || []),
      );
    },
    { maxItems: 256 },
  );

  constructor(
    private readonly database: Database,
    private readonly lifecycle: Lifecycle,
  ) {}

  /** False if another row has its id, key or lock. */
  insert(row: NewRow): Promise<boolean> {
    return row.endsHold ? this.endHold(row) : this.inserts.add(row);
  }

  /** Moves an open row on and frees its lock. False if the row is no longer at `fromEpoch`. */
  change(change: Change): Promise<boolean> {
    return this.changes.add(change);
  }

  /** Sets when the row is next due: it renews a claim's lease, and marks any other row as published. */
  postpone(id: string, epoch: string, dueInMs?: number): Promise<boolean> {
    return this.postponements.add({ id, epoch, dueInMs });
  }

  /** The rows that have this id, this key or this lock. */
  findAny(wanted: Wanted): Promise<LedgerRow[]> {
    return this.searches.add(wanted);
  }

  async find(id: string): Promise<LedgerRow | undefined> {
    return (await this.findAny({ id }))[0];
  }

  async callOf(id: string): Promise<{ call: string | null; task: string | null } | undefined> {
    return (
      await this.query<{ call: string; task: string }>('SELECT call, task FROM executor.ledger WHERE id = $1', [id])
    )[0];
  }

  /** Has the poller look now at the calls that have joined this one. */
  async wakeJoiners(id: string): Promise<void> {
    await this.query(
      "UPDATE executor.ledger SET due_at = now() WHERE due_at > now() AND state = 'waiting' AND task = $1",
      [stringifyJson({ joins: id })],
    );
  }

  async setUnseen(id: string, unseen: boolean): Promise<void> {
    await this.query('UPDATE executor.ledger SET unseen = $2 WHERE id = $1 AND unseen <> $2', [id, unseen]);
  }

  async freeKey(id: string): Promise<void> {
    await this.query("UPDATE executor.ledger SET key = NULL WHERE id = $1 AND state = 'settled'", [id]);
  }

  /** Replaces a withdrawal with its request's row, or with nothing. False if the withdrawal is gone. */
  async replaceWithdrawal({ id, epoch }: LedgerRow, row?: NewRow): Promise<boolean> {
    const where = "WHERE id = $1 AND epoch = $2 AND state = 'withdrawn' RETURNING id";
    if (!row) return (await this.query(`DELETE FROM executor.ledger ${where}`, [id, epoch])).length > 0;
    await this.query(
      `UPDATE executor.ledger SET tool = $3, is_write = $4, resource = $5, fingerprint = $6, call = $7 ${where}`,
      [id, epoch, row.tool, row.isWrite, row.resource, row.fingerprint, row.call],
    );
    return this.change({ ...row, fromEpoch: epoch, keepsKey: false });
  }

  /** Keeps the first report on a row that is open or `unknown`, and has the poller look at it. */
  async report(id: string, report: string): Promise<void> {
    await this.query(
      `UPDATE executor.ledger SET report = $2, due_at = CASE WHEN state = 'claimed' THEN due_at ELSE now() END
       WHERE id = $1 AND report IS NULL AND resolution IS NULL AND (state IN ('claimed', 'waiting') OR status = 'unknown')`,
      [id, report],
    );
  }

  /** Adds to an `unknown` what became of it. The result stays as it is. */
  async resolve(
    id: string,
    epoch: string,
    status: 'succeeded' | 'failed',
    outcome: string,
    resolution: string,
  ): Promise<boolean> {
    const resolved = await this.query(
      `UPDATE executor.ledger SET resolved_status = $3, outcome = $4, resolution = $5, key = CASE WHEN $3 = 'succeeded' THEN key END
       WHERE id = $1 AND epoch = $2 AND status = 'unknown' AND resolution IS NULL RETURNING id`,
      [id, epoch, status, outcome, resolution],
    );
    return resolved.length > 0;
  }

  /** One row at a time, because an update that loses a race for the lock fails as a whole. */
  private async endHold(row: NewRow): Promise<boolean> {
    try {
      return (await this.query(statement('endHold'), NEW_ROWS.of([row]))).length > 0;
    } catch (error) {
      if ((error as { code?: string }).code === UNIQUE_VIOLATION) return false;
      throw error;
    }
  }

  private async winners(sql: Statement, values: Buffer[], rows: { epoch: string }[]): Promise<boolean[]> {
    const [answer] = await this.query<{ epochs: string | null }>(sql, values);
    const epochs = answer?.epochs?.split(' ') ?? [];
    if (epochs.length === rows.length) return rows.map(() => true);
    const won = new Set(epochs);
    return rows.map(({ epoch }) => won.has(epoch));
  }

  private query<Row>(sql: Statement | string, values: unknown[]): Promise<Row[]> {
    return this.lifecycle.persist(() => this.database.query<Row>(sql, values));
  }
}

/** Taking a row gives it a new epoch, which shuts out whoever had it before. */
export const DUE_CALLS = {
  table: 'executor.ledger',
  alsoSet: 'epoch = gen_random_uuid()',
  returning: `id, state, epoch, status, event, call, task, report, resolution, published,
    extract(epoch FROM now() - coalesce(settled_at, created_at))::float8 * 1000 AS "ageMs"`,
  retryMs: 10_000,
  pollMs: 250,
};
