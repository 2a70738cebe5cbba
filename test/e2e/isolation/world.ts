// Two tenants with the same agents, users and tools. Only Ann of acme's helpdesk has data, and it all holds the mark.
import { hold } from '../../support/approvals.ts';
import { answer, startBackend } from '../../support/backend.ts';
import { startInstallation } from '../../support/installation.ts';
import { until } from '../../support/waiting.ts';
import { httpBackend, readTool, tenantFiles, writeTool } from '../../support/workspace.ts';

export const MARK = 'marmalade';

export const ANN = { agent: 'helpdesk', user: 'ann', roles: ['user'] };
export const BOSS = { agent: 'console', user: 'boss', roles: ['boss'] };

export const OUTSIDERS = {
  tenant: [
    { ...ANN, tenant: 'globex', roles: ['user', 'boss'] },
    { ...BOSS, tenant: 'globex' },
    { tenant: 'globex', operator: true },
  ],
  agent: [{ ...ANN, agent: 'other' }],
  user: [{ ...ANN, user: 'bob' }, { agent: 'helpdesk' }],
};

function filesOf(tenant: string, url: string) {
  const word = tenant === 'acme' ? MARK : 'nothing';
  const tools = [
    readTool('look', { description: `Use to look at ${word}.` }),
    ...['long', word].map((name) => readTool(name)),
    readTool('list', { input_schema: { type: 'object', properties: {} }, examples: ['list them'] }),
    writeTool('refund', { risk_level: 'high' }),
    writeTool('guarded', { conditions: ['false'] }),
    ...['lost', 'pay', 'spare', 'forged'].map((name) => writeTool(name, { spends: { credits: '4242' } })),
  ];
  return {
    ...tenantFiles({
      tenant,
      backends: {
        main: httpBackend(`${url}/${word}`),
        [word]: httpBackend(`${url}/down`, { health: { path: '/down', every_ms: 1000 } }),
      },
      tools,
      roles: {
        user: { scopes: ['use', 'reach.memory', 'reach.notify'] },
        boss: { scopes: ['reach.approve', 'reach.audit', 'reach.admin'] },
      },
      agents: {
        console: { roles: ['boss'] },
        watched: { roles: ['user'], limits: { stop_loss: { denials: 1 } } },
        ...(tenant === 'globex' && { helpdesk: { roles: ['user', 'boss'], limits: { calls_per_minute: 1e9 } } }),
      },
      budgets: { credits: { max: 1e9, per: 'session' } },
    }),
    [`${tenant}/channels.yaml`]: { people: { ann: {}, bob: {} } },
  };
}

export async function startWorld() {
  const backend = await startBackend();
  backend.on(MARK, ({ url }, response) => {
    if (url.includes('lost')) return answer(response, 500, MARK);
    return { note: url.includes('long') ? `${MARK} `.repeat(30_000) : MARK };
  });
  backend.on('down', (_, response) => answer(response, 503));
  const reach = await startInstallation(
    { ...filesOf('acme', backend.url), ...filesOf('globex', backend.url) },
    {
      layout: ['gateway router memory', 'permission executor delivery'],
      processOptions: { nodeArgs: ['--import', new URL('print-routes.js', import.meta.url).href] },
    },
  );
  return { reach, backend, stop: () => reach.stop().finally(() => backend.close()) };
}

/** Gives Ann one of everything. Returns the ids that the product chose. */
export async function populate(reach) {
  const marked = { note: MARK };
  const call = (tool, args, id) => reach.call(tool, args, { id, as: ANN, session: 'hers' });
  const admin = (method, path, body) => reach.http(method, path, { as: BOSS, body });
  const ask = { id: 'asked', session: 'hers', text: 'list' };

  const [approval, memory, notification] = await Promise.all([
    hold(reach, 'refund', marked, { id: 'held', as: ANN }),
    call('reach.remember', { text: `Likes ${MARK} on toast` }),
    call('reach.notify', { receiver: 'ann', title: MARK, priority: 'p0' }, 'told'),
    hold(reach, 'refund', { second: MARK }, { id: 'also-held', as: ANN }),
    call('pay', marked, 'paid'),
    call('long', {}, 'long'),
    call('lost', marked, 'lost'),
    call('lost', marked, 'found'),
    reach.http('POST', '/v1/asks', { as: ANN, body: ask }),
    reach.call('guarded', {}, { as: { ...ANN, agent: 'watched', user: MARK } }),
    admin('PUT', '/v1/disabled/tool/spare', { reason: MARK }),
    admin('POST', '/v1/revocations', { user: 'eve', reason: MARK }),
  ]);
  await admin('POST', '/v1/resolutions', { agent: 'helpdesk', request_id: 'found', status: 'failed', note: MARK });
  await reach.http('POST', '/v1/runs/asked/route', { as: ANN, body: { tool: 'look' } });
  await until('the stop', async () => (await admin('GET', '/v1/stops')).body.stops.length);
  const { definition } = (await reach.http('GET', '/v1/catalog', { as: OUTSIDERS.tenant[1] })).body;
  return { approval: approval.approval_id, memory: memory.output.id, notification: notification.output.id, definition };
}
