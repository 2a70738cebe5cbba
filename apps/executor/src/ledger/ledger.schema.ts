import { migration, type Schema } from '@reach/database';

// A write's row, key and lock are three unique indexes on one table, so a single INSERT takes all of them or none.
// The other indexes are partial, so that a claim pays for none of them but `due_at`.
// The last columns of ledger_by_time let the audit filter inside the index, which costs a call no index of its own.
const CREATE_LEDGER = `
CREATE SCHEMA executor;
CREATE TABLE executor.ledger (
  id text COLLATE "C" PRIMARY KEY,
  tenant text COLLATE "C" NOT NULL,
  agent text NOT NULL,
  "user" text,
  tool text,
  is_write boolean NOT NULL,
  resource text COLLATE "C",
  fingerprint text,
  state text NOT NULL,
  epoch text NOT NULL,
  status text,
  replayed boolean NOT NULL DEFAULT false,
  published boolean NOT NULL DEFAULT false,
  key text COLLATE "C",
  key_content text,
  unseen boolean NOT NULL DEFAULT false,
  lock text COLLATE "C",
  due_at timestamptz,
  created_at timestamptz NOT NULL DEFAULT now(),
  settled_at timestamptz,
  resolved_status text,
  strike text,
  call text,
  event text,
  outcome text,
  attempts text,
  task text,
  report text,
  resolution text
);
CREATE UNIQUE INDEX ledger_key ON executor.ledger (key) WHERE key IS NOT NULL;
CREATE UNIQUE INDEX ledger_lock ON executor.ledger (lock) WHERE lock IS NOT NULL;
CREATE INDEX ledger_due ON executor.ledger (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX ledger_held ON executor.ledger (tenant) WHERE state = 'held';
CREATE INDEX ledger_by_time ON executor.ledger (tenant, is_write, settled_at, agent, tool, status)
  WHERE settled_at IS NOT NULL;
CREATE INDEX ledger_failures ON executor.ledger (tenant, is_write, settled_at, status) WHERE status <> 'succeeded';
CREATE INDEX ledger_by_user ON executor.ledger (tenant, "user", settled_at)
  WHERE "user" IS NOT NULL AND settled_at IS NOT NULL;
CREATE INDEX ledger_strikes ON executor.ledger (tenant, agent, strike, settled_at) WHERE strike IS NOT NULL;
CREATE INDEX ledger_by_resource ON executor.ledger (tenant, resource, settled_at)
  WHERE settled_at IS NOT NULL AND resource IS NOT NULL;
CREATE INDEX ledger_unresolved ON executor.ledger (tenant, settled_at)
  WHERE status = 'unknown' AND resolution IS NULL AND NOT replayed;

-- Three times as fast as the default on a large result. Not every server is built with it.
DO $$ BEGIN
  ALTER TABLE executor.ledger
    ALTER call SET COMPRESSION lz4, ALTER event SET COMPRESSION lz4, ALTER outcome SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN NULL;
END $$;

CREATE VIEW executor.request_states AS
  SELECT id, "user", fingerprint, state = 'settled' AS settled, event, resolution
  FROM executor.ledger WHERE state NOT IN ('run', 'withdrawn');
CREATE VIEW executor.tool_uses AS
  SELECT tenant, agent, tool, is_write, status, settled_at FROM executor.ledger WHERE settled_at IS NOT NULL;
CREATE VIEW executor.calls AS
  SELECT id, tenant, agent, "user", tool, is_write, resource, state, status, strike, settled_at, call, event, attempts
  FROM executor.ledger;
CREATE VIEW executor.unresolved AS
  SELECT id, tenant, event, attempts, resource, settled_at
  FROM executor.ledger WHERE status = 'unknown' AND resolution IS NULL AND NOT replayed`;

export const ledgerSchema: Schema = { entities: [], migrations: [migration('Ledger', 1798848000300, CREATE_LEDGER)] };
