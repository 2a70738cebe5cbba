// GET /v1/audit on one tenant's million ledger rows, which are copies of a real one with other names and times.
import { startInstallation } from '../support/installation.ts';
import { readTool, tenantFiles } from '../support/workspace.ts';
import { fillLedger } from './ledger-rows.ts';
import { round, startStub } from './load.ts';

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
    await fillLedger(reach, Number(rows), '2 seconds');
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
