// An installation that uses every feature, at a given size.
import { SUPERVISOR, WITH_CONSOLE } from '../../support/approvals.ts';
import { startBackend } from '../../support/backend.ts';
import { startInstallation } from '../../support/installation.ts';
import { manyTools } from '../../support/many-tools.ts';
import { times } from '../../support/waiting.ts';
import { readTool, takes, tenantFiles, writeTool } from '../../support/workspace.ts';
import { httpCaller, kafkaCaller } from '../callers.ts';
import { fillLedger } from '../ledger-rows.ts';
import { load, soundLoad } from '../load.ts';
import { refundingTenant } from '../refunds.ts';

export const ANN = { user: 'ann', roles: ['user'] };
export const parcel = (n: number) => ({ parcel_id: `P-${100_000 + n}` });

const OF_PARCEL = takes({ parcel_id: { type: 'string', pattern: '^P-[0-9]{6}$' } });
const step = (more = {}) => ({ tool: 'parcel.track', arguments: { parcel_id: 'args.parcel_id' }, ...more });

/** About 100 bytes of JSON each. */
const scans = (count: number) => ({
  scans: times(count, (n) => ({
    id: `S-${1e6 + n}`,
    depot: `Depot ${n % 97}`,
    grams: n % 900,
    note: 'Passed on to the next depot in good order',
  })),
});

export const acmeFiles = (url: string, tools: number, edition = 0) => ({
  ...tenantFiles({
    backends: { main: { type: 'http', url } },
    roles: { ...WITH_CONSOLE.roles, user: { scopes: ['use', 'reach.memory', 'reach.notify'] } },
    agents: WITH_CONSOLE.agents,
    tools: [
      readTool('parcel.track', { description: 'Use to see where a parcel is.', ...OF_PARCEL }),
      writeTool('redirect', { risk_level: 'medium', description: `Use to redirect post, edition ${edition}.` }),
      writeTool('compensate', { risk_level: 'high' }),
      readTool('dump'),
      readTool('digest', {
        http: { method: 'GET', path: '/dump' },
        view: { last: { '/scans': 50 }, summary: { grams: { sum: '/scans/grams' } }, max_tokens: 600 },
      }),
      ...manyTools(tools - 5).map(({ tool }) => tool),
    ],
  }),
  'acme/flows/all.yaml': {
    name: 'survey',
    version: '1.0.0',
    description: 'Use to run three steps.',
    category: 'read',
    auth_scopes: ['use'],
    ...takes({ parcel_id: { type: 'string' } }),
    steps: { first: step(), second: step(), third: step({ after: ['first', 'second'] }) },
  },
  'acme/channels.yaml': {
    people: { ann: { channels: ['inbox'] }, boss: { roles: ['supervisor'] } },
    settings: { quiet_hours: false },
  },
});

/** As many waiting approvals, ended flows, notifications and memories, all one user's and made as a user would. */
async function buildHistory(call, count: number) {
  const kinds = [
    (n) => ({ tool: 'compensate', arguments: parcel(n) }),
    (n) => ({ tool: 'survey', arguments: parcel(n) }),
    (n) => ({ tool: 'reach.notify', arguments: { receiver: 'ann', title: `Parcel ${n} is late`, body: 'Sorry.' } }),
    (n) => ({ tool: 'reach.remember', arguments: { text: `Parcel ${n} goes to depot ${n % 97}, by the side door.` } }),
  ];
  const { statuses } = await load((n) => call(kinds[n % 4](n)), { inFlight: 64, count: 4 * count });
  if (statuses.awaiting_approval !== count || statuses.succeeded !== 3 * count)
    throw new Error(`The history is not whole: ${JSON.stringify(statuses)}`);
}

export async function startScene(stack: AsyncDisposableStack, size) {
  const backend = stack.adopt(await startBackend(), (server) => server.close());
  for (const [route, count] of Object.entries({ 'parcel.track': 10, dump: 10_000 })) {
    const text = JSON.stringify(scans(count));
    backend.on(route, (_, response) => void response.setHeader('content-type', 'application/json').end(text));
  }
  const others = times(size.tenants - 1, (n) => ({ tenant: `tenant${n}` }));
  const files = Object.assign(
    acmeFiles(backend.url, size.tools),
    ...others.map((one) => refundingTenant(backend.url, one)),
  );

  const startedAt = performance.now();
  const reach = await startInstallation(files, {
    cluster: true,
    layout: ['all'],
    env: { REACH_KAFKA_PARTITIONS: '1' },
    processOptions: { keepLogs: false, readyWithinMs: 600_000, nodeArgs: process.env.BENCH_NODE_ARGS?.split(' ') },
  });
  stack.defer(async () => {
    if (process.env.BENCH_NODE_ARGS) await reach.processes[0].kill('SIGTERM');
    await reach.stop();
  });
  const startMs = performance.now() - startedAt;

  const http = await httpCaller(reach, ANN);
  await buildHistory(http, size.history);
  if (size.ledger) await fillLedger(reach, size.ledger, '100 ms');
  const tokens = { ann: await reach.token(ANN), boss: await reach.token(SUPERVISOR) };
  const kafka = await kafkaCaller(reach, ANN);
  await soundLoad((n) => kafka({ tool: 'parcel.track', arguments: parcel(n) }), { inFlight: 8, count: 1000 });
  return { reach, backend, size, others, startMs, tokens, http, kafka };
}
