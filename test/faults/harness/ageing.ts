import { sql } from '../../support/postgres.ts';

/** A table with fewer rows has not grown with the load. */
const GROWN_ROWS = 200;
/** Past the longest default retention. */
const AGE = "interval '500 days'";

const TABLES = `
  SELECT table_schema || '.' || table_name AS name,
    array_agg(column_name::text) FILTER (WHERE data_type LIKE 'timestamp%' AND column_name <> 'due_at') AS times
  FROM information_schema.columns JOIN information_schema.tables USING (table_schema, table_name)
  WHERE table_type = 'BASE TABLE' AND table_schema NOT IN ('pg_catalog', 'information_schema') GROUP BY 1 ORDER BY 1`;

/**
 * Moves every time in every table that has grown into the far past, and deletes nothing.
 * Returns a function that counts how many of those rows each table still has.
 */
export async function ageRows(url: string) {
  const count = async (table, where = 'true') =>
    (await sql(url, `SELECT count(*)::int FROM ${table} WHERE ${where}`))[0].count;
  const grown = [];
  for (const { name, times } of await sql(url, TABLES)) {
    const aged = await count(name);
    if (aged < GROWN_ROWS) continue;
    grown.push({ table: name, aged, times: times ?? [] });
    if (times) await sql(url, `UPDATE ${name} SET ${times.map((time) => `"${time}" = "${time}" - ${AGE}`).join()}`);
  }
  if (!grown.some(({ table }) => table === 'executor.ledger')) throw new Error('The ledger has no rows to age.');
  const [{ mark }] = await sql(url, 'SELECT pg_current_xact_id()::text AS mark');
  // A sweep may update a row that it should also delete. A time that lay 400 days ahead still lies 100 back then.
  const isOld = (times) =>
    [`xmin::text::bigint < ${mark}`, ...times.map((time) => `"${time}" < now() - interval '50 days'`)].join(' OR ');
  return () =>
    Promise.all(
      grown.map(async ({ times, ...one }) => ({
        ...one,
        left: await count(one.table, isOld(times)),
        now: await count(one.table),
      })),
    );
}
