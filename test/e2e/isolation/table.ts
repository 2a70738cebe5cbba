// Every route and every built-in tool has a row here, or the test fails.
//
//   reads    The owner's answer must show the mark, and no outsider's may.
//   changes  Outsiders try it before any read, so the reads prove that it did nothing. The owner's try must then work.
//   holdsNoData  It has nobody's data. The row says why.
//
// `owner` is Ann unless it is given. `sharedWith` names the outsiders who have a right to the data.
// A path or a body may be a function of the ids from `populate`.
import { BOSS } from './world.ts';

const reads = (path, more = {}) => ({ does: 'read', path, ...more });
const changes = (path, body, more = {}) => ({ does: 'change', path, body, ...more });
const holdsNoData = (why: string, path: string, more = {}) => ({ does: 'nothing', why, path, ...more });

const admin = { owner: BOSS };
const inTenant = { sharedWith: ['agent', 'user'] };
const acrossAgents = { sharedWith: ['agent'] };

const GET_HERS = { name: 'reach_get_result', arguments: { request_id: 'paid' } };
const overMcp = {
  body: { jsonrpc: '2.0', id: 1, method: 'tools/call', params: GET_HERS },
  headers: { accept: 'application/json, text/event-stream' },
};
const overOpenAi = {
  format: 'openai',
  message: {
    role: 'assistant',
    tool_calls: [
      { id: 'c', type: 'function', function: { ...GET_HERS, arguments: JSON.stringify(GET_HERS.arguments) } },
    ],
  },
};
const SPEC = JSON.stringify({ openapi: '3.0.0', info: { title: 'x', version: '1' }, paths: {} });

export const ROUTES = {
  'POST /v1/calls': reads('/v1/calls', { body: { id: 'fetched', tool: GET_HERS.name, arguments: GET_HERS.arguments } }),
  'POST /v1/tool-calls': reads('/v1/tool-calls', { body: overOpenAi }),
  'POST /mcp': reads('/mcp', overMcp),
  'POST /mcp/:tenant': reads('/mcp/acme', { ...overMcp, refusal: 401 }),
  'GET /v1/requests/:id': reads('/v1/requests/paid'),
  'GET /v1/requests/:id/events': reads('/v1/requests/paid/events'),
  'GET /v1/requests/:id/resolution': reads('/v1/requests/found/resolution'),
  'GET /v1/tools': reads('/v1/tools?format=openai', inTenant),

  'GET /v1/runs': reads('/v1/runs', { ...admin, shows: /"asked"/ }),
  'GET /v1/runs/:id': reads('/v1/runs/asked?agent=helpdesk', { shows: /"helpdesk","user":"ann","session":"hers"/ }),
  'POST /v1/runs/:id/route': changes('/v1/runs/asked/route?agent=helpdesk', { tool: 'pay' }),
  'GET /v1/routes': reads('/v1/routes', { ...admin, shows: /"tools":\["look"\]/ }),
  'GET /v1/routes/suggestions': reads('/v1/routes/suggestions', { ...admin, shows: /"look"/ }),
  'POST /v1/routes/dry': reads('/v1/routes/dry', {
    ...inTenant,
    body: { text: 'use marmalade' },
    shows: /"tool":"marmalade"/,
  }),

  // After the rows above, because it gives the outsiders runs of their own under Ann's id.
  'POST /v1/asks': reads('/v1/asks', {
    body: { id: 'asked', session: 'hers', text: 'list' },
    shows: /"helpdesk","user":"ann".*marmalade/,
  }),

  'GET /v1/me': reads('/v1/me', { shows: /"acme","agent":"helpdesk","user":"ann"/ }),
  'GET /v1/usage': reads('/v1/usage?session=hers', { shows: /"budgets.credits","used":[1-9]/ }),
  'GET /v1/approvals': reads('/v1/approvals', admin),
  'GET /v1/approvals/:id': reads((ids) => `/v1/approvals/${ids.approval}`, { ...admin, shows: /"pending".*marmalade/ }),
  'POST /v1/approvals/:id': changes((ids) => `/v1/approvals/${ids.approval}`, { decision: 'approve' }, admin),
  'GET /v1/audit': reads('/v1/audit?limit=500', admin),
  'GET /v1/audit/requests/:id': reads('/v1/audit/requests/paid?agent=helpdesk', admin),
  'GET /v1/stops': reads('/v1/stops', admin),
  'DELETE /v1/stops/:agent': changes('/v1/stops/watched', undefined, admin),
  'GET /v1/revocations': reads('/v1/revocations', {
    ...admin,
    shows: /^{"revocations":\[{"kind":"user","subject":"eve"/,
  }),
  'POST /v1/revocations': changes('/v1/revocations', { user: 'cat' }, admin),

  'GET /v1/disabled': reads('/v1/disabled', { ...admin, shows: /^{"disabled":\[{[^}]*marmalade[^}]*}\]/ }),
  'PUT /v1/disabled/:kind/:name': changes('/v1/disabled/tool/guarded', {}, admin),
  'DELETE /v1/disabled/:kind/:name': changes('/v1/disabled/tool/spare', undefined, admin),
  'GET /v1/status': reads('/v1/status', admin),
  'GET /v1/unresolved': reads('/v1/unresolved', admin),
  'POST /v1/resolutions': changes(
    '/v1/resolutions',
    { agent: 'helpdesk', request_id: 'lost', status: 'succeeded' },
    admin,
  ),
  'POST /v1/doctor': reads('/v1/doctor', { ...admin, body: {} }),

  'GET /v1/traffic': reads('/v1/traffic', { ...admin, shows: /"unknown":[1-9]/ }),
  'GET /v1/backends': reads('/v1/backends', { ...admin, shows: /"name":"marmalade"/ }),
  'GET /v1/directory': reads('/v1/directory', inTenant),
  'GET /v1/directory/:tool': reads('/v1/directory/look', inTenant),
  'POST /v1/catalog/trials': changes('/v1/catalog/trials', {}, admin),

  'GET /v1/catalog': reads('/v1/catalog', admin),
  'GET /v1/catalog/revisions': reads('/v1/catalog/revisions', { ...admin, shows: /^{"revisions":\[{"number":1,/ }),
  'GET /v1/catalog/revisions/:number': reads('/v1/catalog/revisions/1', admin),
  'POST /v1/catalog/additions': changes('/v1/catalog/additions', { grants: { user: ['more'] } }, admin),
  'POST /v1/catalog/rollback': changes('/v1/catalog/rollback', { to: 1 }, admin),
  'POST /v1/catalog/apply': changes('/v1/catalog/apply', ({ definition }) => ({ definition }), admin),

  'GET /v1/inbox': reads('/v1/inbox?unread=true', acrossAgents),
  'GET /v1/notifications': reads('/v1/notifications?request_id=told&agent=helpdesk', acrossAgents),
  'GET /v1/notifications/rates': reads('/v1/notifications/rates', { ...admin, shows: /"tried":[1-9]/ }),
  'GET /v1/notifications/:id': reads((ids) => `/v1/notifications/${ids.notification}`, acrossAgents),
  'POST /v1/notifications/:id/receipts': changes(
    (ids) => `/v1/notifications/${ids.notification}/receipts`,
    { status: 'read' },
    acrossAgents,
  ),
  'DELETE /v1/notifications/:id': changes((ids) => `/v1/notifications/${ids.notification}`),

  'GET /v1/users/:user': reads('/v1/users/ann', admin),
  'DELETE /v1/users/:user': changes('/v1/users/ann', undefined, admin),

  'POST /v1/callbacks/:ticket': holdsNoData('a signature stands for one call', '/v1/callbacks/a.b', { refusal: 401 }),
  'GET /n/:ticket': holdsNoData('a signature stands for one message', '/n/a.b'),
  'POST /v1/channels/:tenant/:channel': holdsNoData("the channel's service signs", '/v1/channels/acme/inbox'),
  'POST /v1/channels/:tenant/:channel/:ticket': holdsNoData("the channel's service signs", '/v1/channels/acme/inbox/a'),
  'POST /v1/catalog/imports/openapi': holdsNoData('it converts its own body', '/v1/catalog/imports/openapi', {
    body: { backend: 'main', document: SPEC },
  }),
  'GET /v1/sign-in/:tenant': holdsNoData('public by design', '/v1/sign-in/acme'),
  'GET /.well-known/oauth-protected-resource/mcp': holdsNoData('public', '/.well-known/oauth-protected-resource/mcp'),
  'GET /.well-known/oauth-protected-resource/mcp/:tenant': holdsNoData(
    'public',
    '/.well-known/oauth-protected-resource/mcp/acme',
  ),
  'GET /mcp': holdsNoData('always refused', '/mcp'),
  'GET /mcp/:tenant': holdsNoData('always refused', '/mcp/acme'),
  'GET /console': holdsNoData('the same page for everyone', '/console'),
  'GET /console/:page': holdsNoData('the same page for everyone', '/console/calls'),
  'GET /console/:page/:id': holdsNoData('the same page for everyone', '/console/calls/paid'),
  'GET /console/assets/:file': holdsNoData('the same files for everyone', '/console/assets/logo.svg'),
  'GET /console/auth/session': holdsNoData('a cookie stands for one token', '/console/auth/session', { refusal: 401 }),
  'POST /console/auth/session': holdsNoData('it takes a token of its own', '/console/auth/session', { body: {} }),
  'DELETE /console/auth/session': holdsNoData('a cookie stands for one token', '/console/auth/session', {
    refusal: 401,
    body: {},
  }),
  'GET /console/auth/start': holdsNoData('it leads to the issuer', '/console/auth/start'),
  'GET /console/auth/callback': holdsNoData('a cookie stands for one sign-in', '/console/auth/callback'),
  'GET /openapi.json': holdsNoData('describes the product', '/openapi.json'),
  'GET /asyncapi.json': holdsNoData('describes the product', '/asyncapi.json'),
  'GET /healthz': holdsNoData('describes the process', '/healthz'),
  'GET /readyz': holdsNoData('describes the process', '/readyz'),
};

/** Each is called in Ann's session's name. */
export const TOOLS = {
  'reach.get_result': { does: 'read', args: { request_id: 'also-held' }, shows: /awaiting_approval/ },
  'reach.cancel': { does: 'change', args: { request_id: 'also-held' } },
  'reach.get_page': { does: 'read', args: { request_id: 'long' } },
  'reach.search_tools': { does: 'read', args: { query: 'look' }, ...inTenant },
  'reach.describe_tool': { does: 'read', args: { name: 'look' }, ...inTenant },
  'reach.recall': { does: 'read', args: { query: 'toast' }, ...acrossAgents },
  'reach.recall_session': { does: 'read', args: {} },
  'reach.remember': { does: 'change', args: (ids) => ({ text: 'Likes jam', replaces: ids.memory }), ...acrossAgents },
  'reach.forget': { does: 'change', args: { all: true }, ...acrossAgents },
  'reach.notify': { does: 'change', args: { receiver: 'ann', title: 'Hello' }, ...inTenant },
};

/** By the method of `Topics` that names it. A tenant's may hold only its own data, and the others only sealed events. */
export const TOPICS = {
  requests: 'tenant',
  results: 'tenant',
  audit: 'tenant',
  deadLetters: 'tenant',
  inbox: 'sealed',
  replies: 'sealed',
  quarantine: 'never read',
  consumerGroup: 'no topic',
  ofTenant: 'no topic',
};
