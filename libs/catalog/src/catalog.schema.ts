import { migration, type Schema } from '@reach/database';

// A revision is named by its content. The history says when each was made current, and its numbers order publishers.
const CREATE_CATALOG = `
CREATE SCHEMA catalog;
CREATE TABLE catalog.revisions (tenant text, id text, definition text NOT NULL, PRIMARY KEY (tenant, id));
CREATE TABLE catalog.heads (
  tenant text PRIMARY KEY,
  revision text NOT NULL,
  workspace text,
  FOREIGN KEY (tenant, revision) REFERENCES catalog.revisions
);
CREATE TABLE catalog.history (
  tenant text,
  number integer,
  revision text NOT NULL,
  action text NOT NULL,
  parent integer,
  by text,
  note text,
  added text NOT NULL,
  time timestamptz NOT NULL DEFAULT now(),
  PRIMARY KEY (tenant, number),
  FOREIGN KEY (tenant, revision) REFERENCES catalog.revisions
);
CREATE INDEX history_by_revision ON catalog.history (tenant, revision);
CREATE TABLE catalog.versions (
  tenant text,
  tool_version text,
  fingerprint text NOT NULL,
  revision text NOT NULL,
  PRIMARY KEY (tenant, tool_version),
  FOREIGN KEY (tenant, revision) REFERENCES catalog.revisions ON DELETE CASCADE
);
CREATE INDEX versions_by_revision ON catalog.versions (tenant, revision)`;

export const catalogSchema: Schema = {
  entities: [],
  migrations: [migration('Catalog', 1798848000100, CREATE_CATALOG)],
};
