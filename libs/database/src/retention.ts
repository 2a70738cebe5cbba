import type { Database } from './database.ts';

const ROWS_PER_STATEMENT = 5000;

/** Deletes some of the matching rows, few enough to hold no lock for long. Returns whether more may be left. */
export async function deleteSome(
  database: Database,
  table: string,
  where: string,
  values: unknown[] = [],
): Promise<boolean> {
  const deleted = await database.query(
    `DELETE FROM ${table} WHERE id = ANY (ARRAY(
       SELECT id FROM ${table} WHERE ${where} LIMIT ${ROWS_PER_STATEMENT} FOR UPDATE SKIP LOCKED))
     RETURNING 1`,
    values,
  );
  return deleted.length === ROWS_PER_STATEMENT;
}
