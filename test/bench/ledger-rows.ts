import { sql } from '../support/postgres.ts';

const FILL = `
  INSERT INTO executor.ledger
    (id, tenant, agent, "user", tool, is_write, resource, key, state, epoch, status, published, settled_at, call, event)
  SELECT 'acme/a' || n % 20 || '/' || n, tenant, 'a' || n % 20, 'u' || n % 50000, 'tool' || n % 201, n % 3 = 0,
    'order/' || n % 200000, CASE WHEN n % 3 = 0 THEN 'k' || n END, state, epoch,
    CASE WHEN n % 97 = 0 THEN 'rejected' ELSE status END, true, now() - ($1 - n) * $2::interval, call, event
  FROM (SELECT * FROM executor.ledger WHERE tenant = 'acme' AND status = 'succeeded' LIMIT 1) AS real,
    generate_series(1, $1::int) AS n`;

/** Copies one of acme's calls under other names and earlier times, and vacuums as the server would have by then. */
export async function fillLedger(reach, rows: number, apart: string) {
  await sql(reach.databaseUrl, FILL, [rows, apart]);
  await sql(reach.databaseUrl, 'VACUUM ANALYZE executor.ledger');
}
