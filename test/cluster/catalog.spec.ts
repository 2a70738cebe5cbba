import { decide, WITH_CONSOLE } from '../support/approvals.ts';
import { startBackend } from '../support/backend.ts';
import { startInstallation } from '../support/installation.ts';
import { sql } from '../support/postgres.ts';
import { until } from '../support/waiting.ts';
import { httpBackend, tenantFiles, writeTool } from '../support/workspace.ts';

let backend, reach;
beforeAll(async () => {
  backend = await startBackend();
  const files = tenantFiles({
    ...WITH_CONSOLE,
    tools: [writeTool('pay'), writeTool('large', { risk_level: 'high' })],
    backends: { main: httpBackend(backend.url) },
  });
  reach = await startInstallation(files, { layout: ['all'] });
});
afterAll(() => Promise.all([reach?.stop(), backend.close()]));

const as = { agent: 'operator', operator: true };
const admin = async (path, body?) => (await reach.http(body ? 'POST' : 'GET', `/v1/catalog${path}`, { as, body })).body;

it('undoes no apply when it starts again, and forgets old revisions unless an open call names them', async () => {
  backend.on('pay', (_hit, response) => void response.destroy());
  const { request_id: id, status } = (await reach.post({ tool: 'pay' })).body;
  expect(status).toBe('unknown');
  const { definition, revision: first } = await admin('');
  let waiting;
  for (let n = 1; n <= 54; n++) {
    await admin('/apply', {
      definition: { ...definition, settings: { ...definition.settings, deadline_ms: 60_000 + n } },
    });
    if (n === 1) waiting = (await reach.post({ tool: 'large' })).body;
  }

  // The fourth entry was current until the fifth, which is recent.
  await sql(reach.databaseUrl, "UPDATE catalog.history SET time = time - interval '500 days' WHERE number <= 4");
  await reach.restart('gateway');
  const kept = () => sql(reach.databaseUrl, 'SELECT id FROM catalog.revisions');
  await until('the sweep', async () => (await kept()).length === 54);
  expect(await kept()).toContainEqual({ id: first });
  const { revisions } = await admin('/revisions?limit=500');
  expect([revisions[0].number, revisions.at(-1).number]).toEqual([55, 4]);

  const body = { agent: 'helpdesk', request_id: id, status: 'failed' };
  expect((await reach.http('POST', '/v1/resolutions', { as, body })).status).toBe(200);
  await decide(reach, waiting, 'deny');
  expect((await reach.result(waiting.request_id)).error.type).toBe('approval_denied');
});
