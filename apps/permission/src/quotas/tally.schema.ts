import { migration, type Schema } from '@reach/database';

// Both functions lock their tallies first and in one order, so replicas wait for each other instead of deadlocking.
const CREATE = `
CREATE SCHEMA permission;
CREATE TABLE permission.tallies (id text COLLATE "C" PRIMARY KEY, used numeric NOT NULL, until timestamptz NOT NULL);
CREATE TABLE permission.charges (
  id text COLLATE "C" PRIMARY KEY,
  tallies text[] NOT NULL,
  amounts numeric[] NOT NULL,
  untils timestamptz[] NOT NULL,
  until timestamptz NOT NULL
);
CREATE INDEX tallies_by_end ON permission.tallies (until);
CREATE INDEX charges_by_end ON permission.charges (until);

CREATE TYPE permission.spending AS (key text COLLATE "C", amount numeric, max numeric, window_ms float8);

CREATE FUNCTION permission.charge(batch json) RETURNS TABLE (exceeded int, left_ms float8) LANGUAGE plpgsql AS $$
DECLARE
  one json;
  spendings permission.spending[];
BEGIN
  INSERT INTO permission.tallies AS tally (id, used, until)
  SELECT DISTINCT ON (key) key, 0, now() + window_ms * interval '1 millisecond'
  FROM json_array_elements(batch) AS charge, json_populate_recordset(NULL::permission.spending, charge -> 'spendings')
  ORDER BY key
  ON CONFLICT (id) DO UPDATE SET used = 0, until = excluded.until WHERE tally.until <= now();

  FOR one IN SELECT json_array_elements(batch) LOOP
    exceeded := NULL;
    left_ms := 0;
    IF NOT EXISTS (SELECT FROM permission.charges WHERE id = one ->> 'id')
      AND NOT EXISTS (SELECT FROM executor.request_states WHERE id = one ->> 'request' AND settled) THEN
      spendings := ARRAY(SELECT s FROM json_populate_recordset(NULL::permission.spending, one -> 'spendings') AS s);
      SELECT CASE WHEN used + amount > max THEN ordinality - 1 END AS position, extract(epoch FROM until - now()) * 1000
      INTO exceeded, left_ms
      FROM unnest(spendings) WITH ORDINALITY, LATERAL (SELECT * FROM permission.tallies WHERE id = key OFFSET 0) AS tally
      ORDER BY position NULLS LAST LIMIT 1;
      IF exceeded IS NULL THEN
        WITH taken AS (
          UPDATE permission.tallies SET used = used + amount FROM unnest(spendings)
          WHERE id = ANY (ARRAY(SELECT key FROM unnest(spendings))) AND id = key RETURNING id, amount, until)
        INSERT INTO permission.charges
        SELECT one ->> 'id', array_agg(id), array_agg(amount), array_agg(until), max(until) FROM taken;
      END IF;
    END IF;
    RETURN NEXT;
  END LOOP;
END $$;

CREATE FUNCTION permission.refund(ids text[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  PERFORM FROM permission.tallies
  WHERE id = ANY (ARRAY(SELECT unnest(tallies) FROM permission.charges WHERE id = ANY (ids))) ORDER BY id FOR UPDATE;
  WITH undone AS (DELETE FROM permission.charges WHERE id = ANY (ids) RETURNING tallies, amounts, untils),
  back AS (
    SELECT key, period, sum(amount) AS amount
    FROM undone, unnest(tallies, amounts, untils) AS part (key, amount, period) GROUP BY key, period)
  UPDATE permission.tallies SET used = used - amount FROM back
  WHERE id = ANY (ARRAY(SELECT key FROM back)) AND id = key AND until = period;
END $$`;

export const tallySchema: Schema = { entities: [], migrations: [migration('Tallies', 1798848001210, CREATE)] };
