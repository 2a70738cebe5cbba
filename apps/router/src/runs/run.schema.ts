import { migration, type Schema } from '@reach/database';

// `state` is the whole run. It is redacted once the result is out, and dropped at `trail_until`.
const CREATE_RUNS = `
CREATE SCHEMA IF NOT EXISTS router;
CREATE TABLE router.runs (
  id text COLLATE "C" PRIMARY KEY,
  seq bigint GENERATED ALWAYS AS IDENTITY,
  tenant text COLLATE "C" NOT NULL,
  "user" text,
  fingerprint text NOT NULL,
  version integer NOT NULL,
  settled boolean NOT NULL,
  published boolean NOT NULL DEFAULT false,
  summary text NOT NULL,
  state text,
  event text,
  resolution text,
  due_at timestamptz,
  trail_until timestamptz,
  keep_until timestamptz
);
CREATE INDEX runs_due ON router.runs (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX runs_by_time ON router.runs (tenant, seq);
CREATE INDEX runs_by_user ON router.runs (tenant, "user", seq) WHERE "user" IS NOT NULL;
CREATE INDEX runs_trail ON router.runs (trail_until) WHERE trail_until IS NOT NULL;
CREATE INDEX runs_kept ON router.runs (keep_until) WHERE keep_until IS NOT NULL;
CREATE VIEW router.request_states AS SELECT id, "user", fingerprint, settled, event, resolution FROM router.runs;

CREATE TABLE router.conversations (
  id text COLLATE "C" PRIMARY KEY,
  tenant text COLLATE "C" NOT NULL,
  "user" text,
  agent text NOT NULL,
  state text NOT NULL,
  turn_at float8 NOT NULL,
  keep_until timestamptz NOT NULL
);
CREATE INDEX conversations_by_user ON router.conversations (tenant, "user", agent);
CREATE INDEX conversations_kept ON router.conversations (keep_until);

CREATE TABLE router.routes (
  id text COLLATE "C" PRIMARY KEY,
  seq bigint GENERATED ALWAYS AS IDENTITY,
  tenant text COLLATE "C" NOT NULL,
  "user" text,
  by text NOT NULL,
  route text NOT NULL,
  keep_until timestamptz NOT NULL
);
CREATE INDEX routes_by_time ON router.routes (tenant, seq);
CREATE INDEX routes_by_user ON router.routes (tenant, "user") WHERE "user" IS NOT NULL;
CREATE INDEX routes_kept ON router.routes (keep_until)`;

export const runsSchema: Schema = { entities: [], migrations: [migration('Runs', 1798848001400, CREATE_RUNS)] };
