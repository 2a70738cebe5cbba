// GET /v1/audit on one tenant's million ledger rows, which are copies of a real one with other names and times.
import { startInstallation } from '../support/installation.ts';
import { sql } from '../support/postgres.ts';
import { readTool, tenantFiles } from '../support/workspace.ts';
import { round, startStub } from './load.ts';

const FILL = `
  INSERT INTO executor.ledger (id, tenant, agent, "user", tool, is_write, resource, state, epoch, status, settled_at, call, event)
  SELECT 'acme/a' || n % 20 || '/' || n, tenant, 'a' || n % 20, 'u' || n % 50000, 'tool' || n % 201, n % 3 = 0,
    'order/' || n % 200000, state, epoch, CASE WHEN n % 97 = 0 THEN 'rejected' ELSE status END,
    now() - ($1 - n) * interval '2 seconds', call, event
  FROM executor.ledger, generate_series(1, $1::int) AS n`;

const QUERIES = {
  newest: '',
  'one user': 'user=u17',
  'one resource': 'resource=order/17',
  'one agent': 'agent=a7',
  'one tool and status': 'tool=tool7&status=rejected',
  'a status that no row has': 'status=unknown',
  'a tool that no row has': 'tool=none',
  'agent, tool and status': 'agent=a7&tool=tool7&status=rejected',
  'ten days back': `until=${new Date(Date.now() - 10 * 86_400_000).toISOString()}`,
};

export async function run(rows = '1000000') {
  const stub = await startStub();
  const files = tenantFiles({ backends: { main: { type: 'http', url: stub.url } }, tools: [readTool('orders')] });
  const reach = await startInstallation(files, { cluster: true, layout: ['all'] });
  try {
    await reach.call('orders', { order: 'A-000017' });
    await sql(reach.databaseUrl, FILL, [Number(rows)]);
    await sql(reach.databaseUrl, 'ANALYZE executor.ledger');
    const table = [];
    for (const [search, query] of Object.entries(QUERIES)) {
      const runs = [];
      for (let n = 0; n < 7; n++) {
        const from = performance.now();
        const { body } = await reach.http('GET', `/v1/audit?${query}`, { as: { operator: true } });
        runs.push({ ms: performance.now() - from, records: body.records.length });
      }
      runs.sort((a, b) => a.ms - b.ms);
      table.push({ search, records: runs[0].records, 'median ms': round(runs[3].ms), 'slowest ms': round(runs[6].ms) });
    }
    return table;
  } finally {
    await reach.stop();
    stub.stop();
  }
}
