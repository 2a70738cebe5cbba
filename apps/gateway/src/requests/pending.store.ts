import { Injectable } from '@nestjs/common';
import {
  type AcceptedRequest,
  type InternalEvent,
  MIB,
  requestKey,
  stringifyJson,
  TOPIC_RETENTION_DAYS,
} from '@reach/contracts';
import { Columns, Database, deleteSome, fromNow, HOLD_MS, migration, type Schema, textArray } from '@reach/database';
import { Batcher } from '@reach/runtime';

/** A request, and the event that takes it to the router. */
export interface Submission<Request extends AcceptedRequest = AcceptedRequest> {
  event: InternalEvent<Request>;
  request: Request;
}

export const pendingSchema: Schema = {
  entities: [],
  migrations: [
    migration(
      'Pending',
      1798848000400,
      `CREATE SCHEMA gateway;
       CREATE TABLE gateway.pending (
         id text COLLATE "C" PRIMARY KEY, "user" text, fingerprint text NOT NULL, submission text,
         due_at timestamptz, created_at timestamptz NOT NULL DEFAULT now());
       CREATE INDEX pending_due ON gateway.pending (due_at) WHERE due_at IS NOT NULL;
       CREATE INDEX pending_done ON gateway.pending (created_at) WHERE due_at IS NULL;
       CREATE VIEW gateway.request_states AS
         SELECT id, "user", fingerprint, false AS settled, NULL::text AS event, NULL::text AS resolution FROM gateway.pending`,
    ),
  ],
};

export const DUE_SUBMISSIONS = { table: 'gateway.pending', returning: 'submission', retryMs: HOLD_MS, pollMs: 1000 };

const ROWS = new Columns<{ request: AcceptedRequest; text: string }>({
  id: ({ request }) => requestKey(request),
  user_id: ({ request }) => request.caller.user,
  fingerprint: ({ request }) => request.fingerprint,
  submission: ({ text }) => text,
});

const INSERT = `
  INSERT INTO gateway.pending (id, "user", fingerprint, submission, due_at)
  SELECT id, user_id, fingerprint, submission, ${fromNow(`${DUE_SUBMISSIONS.retryMs}`)} FROM ${ROWS.table}
  ORDER BY id ON CONFLICT DO NOTHING`;

/** Requests that were answered 202 before any other service had a record of them. */
@Injectable()
export class PendingStore {
  private readonly inserts = new Batcher<{ request: AcceptedRequest; text: string }>(
    async (rows) => {
      await this.database.query(INSERT, ROWS.of(rows));
    },
    { maxBytes: 16 * MIB, bytesOf: ({ text }) => text.length },
  );
  private readonly handOvers = new Batcher<string>(async (keys) => {
    await this.database.query(
      'UPDATE gateway.pending SET due_at = NULL, submission = NULL WHERE id = ANY ($1::text[])',
      [textArray(keys)],
    );
  });

  constructor(private readonly database: Database) {}

  add(submission: Submission): Promise<void> {
    return this.inserts.add({ request: submission.request, text: stringifyJson(submission) });
  }

  /** The row stays, so that a request still on its way can be told from one that never was. */
  markHandedOver(key: string): Promise<void> {
    return this.handOvers.add(key);
  }

  async makeAllDue(): Promise<void> {
    await this.database.query('UPDATE gateway.pending SET due_at = now() WHERE due_at IS NOT NULL');
  }

  deleteOld(): Promise<boolean> {
    return deleteSome(
      this.database,
      'gateway.pending',
      `due_at IS NULL AND created_at < now() - interval '${TOPIC_RETENTION_DAYS} days'`,
    );
  }
}
