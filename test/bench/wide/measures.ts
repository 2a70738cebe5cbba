// What is timed. Each is given a number that no earlier run had, and throws unless it had its usual outcome.
import assert from 'node:assert/strict';
import { cli } from '../../support/processes.ts';
import { writeFiles } from '../../support/workspace.ts';
import { acmeFiles, parcel } from './scene.ts';

const REQUESTS = {
  'read, 1 KB result': (n) => ({ tool: 'parcel.track', arguments: parcel(n) }),
  'read, 1 MB result': () => ({ tool: 'dump' }),
  'read, 1 MB through a view': () => ({ tool: 'digest' }),
  write: (n) => ({ tool: 'redirect', arguments: parcel(n), idempotency_key: crypto.randomUUID() }),
  'flow of three steps': (n) => ({ tool: 'survey', arguments: parcel(n) }),
  ask: (n) => ({ text: `Where is parcel ${parcel(n).parcel_id}?` }),
  'search for tools': (n) => ({ tool: 'reach.search_tools', arguments: { query: `approve sales invoice ${n}` } }),
  remember: (n) => ({ tool: 'reach.remember', arguments: { text: `Customer ${n} prefers the morning.` } }),
  recall: (n) => ({ tool: 'reach.recall', arguments: { query: `which door at depot ${n % 97}` } }),
  notify: (n) => ({ tool: 'reach.notify', arguments: { receiver: 'ann', title: `News ${n}`, body: 'It has come.' } }),
};

const PAGES = {
  ann: ['/v1/tools?format=openai', '/v1/inbox', '/v1/usage'],
  boss: [
    '/v1/traffic?window=1h',
    '/v1/traffic?window=7d',
    '/v1/backends',
    '/v1/unresolved',
    '/v1/status',
    '/v1/approvals',
    '/v1/audit',
    '/v1/audit?status=unknown',
    '/v1/runs',
    '/v1/notifications/rates',
    '/v1/directory?q=invoice',
    '/v1/catalog',
    '/v1/users/u17',
  ],
};

function succeeded(result) {
  assert.equal(result.status, 'succeeded', JSON.stringify(result.error ?? result.question));
  return result;
}

export function measuresOf({ reach, backend, size, tokens, http, kafka }) {
  async function send(as: string, path: string, body?: object, headers = {}) {
    const response = await fetch(reach.url + path, {
      headers: { authorization: `Bearer ${tokens[as]}`, 'content-type': 'application/json', ...headers },
      ...(body && { method: 'POST', body: JSON.stringify(body) }),
    });
    const text = await response.text();
    assert.equal(response.status, 200, text);
    return text;
  }

  async function overMcp(method: string, params = {}) {
    const accept = 'application/json, text/event-stream';
    const text = await send('ann', '/mcp', { jsonrpc: '2.0', id: 1, method, params }, { accept });
    return JSON.parse(text.slice(text.indexOf('{'))).result;
  }
  const mcp = async ({ tool, arguments: args }) =>
    (await overMcp('tools/call', { name: tool.replaceAll('.', '_'), arguments: args })).structuredContent;

  async function command(...args: string[]) {
    const { code, stdout, stderr } = await (args[0] === 'check' ? cli(args) : reach.cli(...args));
    assert.equal(code, 0, stderr + stdout);
  }
  const asAgent = ['--tenant', 'acme', '--agent', 'helpdesk'];
  const edited = (n: number) => writeFiles(reach.workspace, acmeFiles(backend.url, size.tools, n));

  const requests = Object.entries(REQUESTS).flatMap(([what, make]) =>
    Object.entries({ Kafka: kafka, HTTP: http, ...(what !== 'ask' && { MCP: mcp }) }).map(([via, call]) => ({
      what,
      via,
      run: async (n) => succeeded(await call(make(n))),
    })),
  );
  const pages = Object.entries(PAGES).flatMap(([as, paths]) =>
    paths.map((path) => ({ what: `GET ${path}`, via: 'HTTP', run: () => send(as, path) })),
  );
  return [
    ...requests,
    {
      what: 'a page of a 1 MB result',
      via: 'HTTP',
      prepare: async () => (await http({ tool: 'digest' })).omitted[0].page,
      run: async (_, page) => succeeded(await http({ tool: 'reach.get_page', arguments: page })),
    },
    {
      what: 'a misspelt tool',
      via: 'HTTP',
      run: async (n) => assert.equal((await http({ tool: `sales.invoice.aprove${n}` })).error.type, 'unknown_tool'),
    },
    {
      what: 'hold, approve and run a write',
      via: 'HTTP',
      async run(n) {
        const held = await http({ tool: 'compensate', arguments: parcel(n) });
        await send('boss', `/v1/approvals/${held.approval_id}`, { decision: 'approve' });
        succeeded(JSON.parse(await send('ann', `/v1/requests/${held.request_id}`, undefined, { prefer: 'wait=25' })));
      },
    },
    { what: 'tools/list', via: 'MCP', run: async () => assert.ok((await overMcp('tools/list')).tools.length) },
    ...pages,
    {
      what: 'GET /v1/audit/requests/{id}',
      via: 'HTTP',
      prepare: () => http(REQUESTS.write(0)),
      run: (_, { request_id: id }) => send('boss', `/v1/audit/requests/${id}`),
    },
    ...[
      { what: 'call', run: (n) => command('call', 'parcel.track', JSON.stringify(parcel(n)), ...asAgent) },
      { what: 'ask', run: (n) => command('ask', REQUESTS.ask(n).text, ...asAgent) },
      { what: 'status', run: () => command('status', '--tenant', 'acme') },
      { what: 'check, all tenants', run: () => command('check', reach.workspace) },
      {
        what: 'apply, one tool changed',
        prepare: edited,
        run: () => command('apply', reach.workspace, '--tenant', 'acme'),
      },
      { what: 'apply, all tenants unchanged', run: () => command('apply', reach.workspace) },
    ].map(({ what, ...rest }) => ({ what: `reach ${what}`, via: 'CLI', ...rest })),
  ];
}
