import { migration, type Schema } from '@reach/database';

// An owner's row is the lock for all of its memories and sessions. So the versions of its memories rise in the order
// of their commits, and a reader that knows the highest has missed none.
const CREATE_MEMORY = `
CREATE EXTENSION IF NOT EXISTS vector;
CREATE SCHEMA memory;
CREATE SEQUENCE memory.versions;
CREATE TABLE memory.owners (
  id text COLLATE "C" PRIMARY KEY,
  count int NOT NULL DEFAULT 0,
  bytes int NOT NULL DEFAULT 0,
  removal bigint NOT NULL DEFAULT nextval('memory.versions'),
  cleared_at float8 NOT NULL DEFAULT 0,
  changed_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX owners_empty ON memory.owners (changed_at) WHERE count = 0;

CREATE TABLE memory.memories (
  id text COLLATE "C" PRIMARY KEY,
  owner text COLLATE "C" NOT NULL,
  position bigint NOT NULL DEFAULT nextval('memory.versions'),
  version bigint NOT NULL DEFAULT nextval('memory.versions'),
  kind text NOT NULL,
  time float8 NOT NULL,
  content text NOT NULL,
  wording text COLLATE "C" NOT NULL,
  bytes int NOT NULL,
  topic text COLLATE "C",
  corrects boolean NOT NULL,
  superseded_by text COLLATE "C",
  uses int NOT NULL DEFAULT 0,
  used_at timestamptz NOT NULL DEFAULT now(),
  expires_at timestamptz NOT NULL,
  model text COLLATE "C",
  embedding vector,
  embed_at timestamptz
);
CREATE INDEX memories_by_owner ON memory.memories (owner, version);
CREATE INDEX memories_by_topic ON memory.memories (owner, topic) WHERE topic IS NOT NULL AND superseded_by IS NULL;
CREATE INDEX memories_history ON memory.memories (superseded_by) WHERE superseded_by IS NOT NULL;
CREATE INDEX memories_expiry ON memory.memories (expires_at);
CREATE INDEX memories_to_embed ON memory.memories (embed_at) WHERE embed_at IS NOT NULL;
CREATE INDEX memories_by_model ON memory.memories (model) WHERE embed_at IS NULL;

CREATE TABLE memory.sessions (
  id text COLLATE "C" PRIMARY KEY,
  owner text COLLATE "C" NOT NULL,
  state text NOT NULL,
  expires_at timestamptz NOT NULL
);
CREATE INDEX sessions_by_owner ON memory.sessions (owner);
CREATE INDEX sessions_expiry ON memory.sessions (expires_at);

CREATE TABLE memory.seen (id text COLLATE "C" PRIMARY KEY, seen_at timestamptz NOT NULL DEFAULT now());
CREATE INDEX seen_by_time ON memory.seen (seen_at)`;

export const memorySchema: Schema = { entities: [], migrations: [migration('Memory', 1798848001500, CREATE_MEMORY)] };
