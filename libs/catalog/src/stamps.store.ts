import type { Database } from '@reach/database';

/** Stands for the whole content of a table. That of an empty one is null. */
export type Stamp = string | null;

/** SQL for a table's stamp. With `OVER ()` it is read beside the rows, so it can't be older or newer than they are. */
export const HEADS_STAMP = "sum(hashtextextended(tenant || '/' || revision, 0))";
export const DISABLED_KEY = "tenant || '/' || kind || '/' || name";
export const DISABLED_STAMP = `sum(hashtextextended(${DISABLED_KEY}, 0))`;

const STAMPS = {
  name: 'catalog stamps',
  text: `SELECT (SELECT ${HEADS_STAMP} FROM catalog.heads) AS heads,
           (SELECT ${DISABLED_STAMP} FROM catalog.disabled) AS disabled`,
};

export async function readStamps(database: Database): Promise<{ heads: Stamp; disabled: Stamp } | undefined> {
  return (await database.query<{ heads: Stamp; disabled: Stamp }>(STAMPS))[0];
}
