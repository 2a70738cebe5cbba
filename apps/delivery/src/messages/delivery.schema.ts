import { migration, type Schema } from '@reach/database';

export const deliverySchema: Schema = {
  entities: [],
  migrations: [
    migration(
      'Delivery',
      1798848001600,
      `CREATE SCHEMA delivery;

       CREATE TABLE delivery.messages (
         id text PRIMARY KEY, tenant text NOT NULL, receiver text NOT NULL, urgent boolean NOT NULL,
         request text, requester text, approval text, dedup_key text, dedup_until timestamptz, gathering text,
         content text NOT NULL, progress text NOT NULL, version int NOT NULL,
         due_at timestamptz, expires_at timestamptz);
       CREATE UNIQUE INDEX ON delivery.messages (dedup_key) WHERE dedup_key IS NOT NULL;
       CREATE INDEX ON delivery.messages (due_at) WHERE urgent AND due_at IS NOT NULL;
       CREATE INDEX ON delivery.messages (due_at) WHERE NOT urgent AND due_at IS NOT NULL;
       CREATE INDEX ON delivery.messages (expires_at) WHERE expires_at IS NOT NULL;
       CREATE INDEX ON delivery.messages (gathering) WHERE gathering IS NOT NULL;
       CREATE INDEX ON delivery.messages (approval) WHERE approval IS NOT NULL;
       CREATE INDEX ON delivery.messages (request) WHERE request IS NOT NULL;
       CREATE INDEX ON delivery.messages (requester, tenant) WHERE requester IS NOT NULL;
       CREATE INDEX ON delivery.messages (receiver, tenant);
       CREATE VIEW delivery.urgent_messages AS SELECT id, due_at FROM delivery.messages WHERE urgent;
       CREATE VIEW delivery.ordinary_messages AS SELECT id, due_at FROM delivery.messages WHERE NOT urgent;

       CREATE TABLE delivery.sends (
         message text REFERENCES delivery.messages ON DELETE CASCADE, stop int,
         tenant text NOT NULL, person text NOT NULL, channel text NOT NULL, source text NOT NULL, agent text,
         priority text NOT NULL, tried_ms bigint NOT NULL, sent_ms bigint,
         failed boolean NOT NULL, delivered boolean NOT NULL, read boolean NOT NULL, acted boolean NOT NULL,
         inbox text, PRIMARY KEY (message, stop));
       CREATE INDEX ON delivery.sends (tenant, tried_ms);
       CREATE INDEX ON delivery.sends (person, tenant, sent_ms, message);
       CREATE INDEX ON delivery.sends (person, tenant, sent_ms, message) WHERE inbox = 'unread';

       CREATE TABLE delivery.callbacks (
         id text PRIMARY KEY, message text NOT NULL REFERENCES delivery.messages ON DELETE CASCADE,
         tenant text NOT NULL, url text NOT NULL, body text NOT NULL, attempts int NOT NULL DEFAULT 0,
         due_at timestamptz NOT NULL DEFAULT now());
       CREATE INDEX ON delivery.callbacks (due_at);
       CREATE INDEX ON delivery.callbacks (message);

       CREATE TABLE delivery.allowances (id text PRIMARY KEY, recent text NOT NULL, expires_at timestamptz NOT NULL);
       CREATE INDEX ON delivery.allowances (expires_at);

       CREATE TABLE delivery.closed_approvals (id text PRIMARY KEY, expires_at timestamptz NOT NULL);
       CREATE INDEX ON delivery.closed_approvals (expires_at)`,
    ),
  ],
};
