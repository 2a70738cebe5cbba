import { SUPERVISOR, WITH_CONSOLE } from '../support/approvals.ts';
import { answer, startBackend } from '../support/backend.ts';
import { startInstallation } from '../support/installation.ts';
import { startProvider } from '../support/oidc.ts';
import { until } from '../support/waiting.ts';
import { httpBackend, readTool, tenantFiles, writeTool } from '../support/workspace.ts';

let reach, backend, provider;
beforeAll(async () => {
  [backend, provider] = await Promise.all([startBackend(), startProvider()]);
  const tools = [readTool('look'), readTool('gone'), writeTool('secret', { auth_scopes: ['nobody'] })];
  const backends = { main: httpBackend(backend.url) };
  const files = tenantFiles({ backends, tools, ...WITH_CONSOLE, issuers: [provider.settings] });
  reach = await startInstallation(files, { layout: ['gateway', 'router permission executor memory delivery'] });
}, 180_000);
afterAll(() => Promise.all([reach?.stop(), backend.close(), provider.close()]));

const visit = (url: string, cookie = '') => fetch(new URL(url, reach.url), { redirect: 'manual', headers: { cookie } });
const cookieIn = ({ headers }) => headers.getSetCookie().at(-1)?.split(';')[0];
const locationOf = ({ headers }) => headers.get('location');
const send = (method, path, headers, body?) => reach.http(method, path, { as: null, headers, body });
const headersFor = async (cookie) => ({
  cookie,
  'reach-csrf': (await send('GET', '/console/auth/session', { cookie })).body.csrf,
});

async function signIn() {
  const body = { token: await reach.token(SUPERVISOR) };
  return headersFor(cookieIn(await send('POST', '/console/auth/session', { 'reach-csrf': 'none' }, body)));
}

async function toIssuerAndBack(next = '/console/calls') {
  const query = new URLSearchParams({ tenant: 'acme', issuer: provider.issuer, client_id: 'reach-console', next });
  const started = await visit(`/console/auth/start?${query}`);
  return { cookie: cookieIn(started), callback: locationOf(await visit(locationOf(started))) };
}

async function signInAs(email: string, lifeSeconds = 3600) {
  Object.assign(provider, { lifeSeconds, person: { email, groups: ['leads'] } });
  const { callback, cookie } = await toIssuerAndBack();
  return headersFor(cookieIn(await visit(callback, cookie)));
}

it('serves the page under a strict policy, and only its own files', async () => {
  for (const path of ['/console', '/console/', '/console/approvals/ap_1']) {
    const policy = (await visit(path)).headers.get('content-security-policy');
    expect(policy).toMatch(/^default-src 'none'; script-src 'self';.*frame-ancestors 'none'/);
    expect(policy).not.toContain('unsafe');
  }
  const { headers } = await visit('/console/assets/logo.svg');
  expect((await send('GET', '/console/assets/logo.svg', { 'if-none-match': headers.get('etag') })).status).toBe(304);
  expect((await visit('/console/assets/..%2Freach.js')).status).toBe(404);
});

describe('a session', () => {
  it('counts only with its own CSRF token', async () => {
    const [own, other] = [await signIn(), await signIn()];
    for (const headers of [{ cookie: own.cookie }, { ...other, cookie: own.cookie }, { ...own, cookie: '' }]) {
      expect((await send('PUT', '/v1/disabled/tool/look', headers)).status).toBe(401);
      expect((await send('DELETE', '/console/auth/session', headers)).status).toBe(401);
    }
    expect((await send('GET', '/v1/disabled', own)).body).toEqual({ disabled: [] });
  });

  it('is opened by no form and by no bad token, and its cookie is kept from scripts and other sites', async () => {
    const token = await reach.token(SUPERVISOR);
    const open = (headers, body) => send('POST', '/console/auth/session', headers, body);
    expect((await open({}, { token })).status).toBe(403);
    expect((await open({ 'reach-csrf': 'none' }, { token: `${token}x` })).status).toBe(401);
    expect((await open({ 'reach-csrf': 'none' }, { link: 'made-up' })).status).toBe(401);
    const { headers, text } = await open({ 'reach-csrf': 'none' }, { token });
    expect(headers.get('set-cookie')).toMatch(/HttpOnly; SameSite=Strict/);
    expect(headers.get('set-cookie') + text).not.toContain(token);
  });

  it('ends at the gateway when its person signs out', async () => {
    const headers = await signIn();
    expect((await send('DELETE', '/console/auth/session', headers)).status).toBe(204);
    expect((await send('GET', '/v1/me', headers)).status).toBe(401);
  });
});

describe('OpenID Connect', () => {
  it("gives the roles of the person's groups", async () => {
    const { body } = await send('GET', '/v1/me', await signInAs('dana@acme.example'));
    expect(body).toMatchObject({ user: 'dana@acme.example', agent: 'console', can: { approve: true } });
  });

  it("refuses an answer that is another browser's, used, or for another nonce", async () => {
    const [mine, theirs] = [await toIssuerAndBack(), await toIssuerAndBack()];
    const finish = async (callback, cookie?) => locationOf(await visit(callback, cookie));
    expect(await finish(theirs.callback)).toMatch(/^\/console#error=/);
    expect(await finish(theirs.callback, mine.cookie)).toMatch(/^\/console#error=.*state/);
    expect(await finish(mine.callback, mine.cookie)).toBe('/console/calls');
    expect(await finish(mine.callback, mine.cookie)).toMatch(/^\/console#error=/);
    provider.person = { email: 'dana@acme.example', nonce: 'stale' };
    const stale = await toIssuerAndBack();
    expect(await finish(stale.callback, stale.cookie)).toMatch(/^\/console#error=.*nonce/);
  });

  it('leads only to listed issuers, and back only into the console', async () => {
    provider.person = { email: 'dana@acme.example' };
    const { callback, cookie } = await toIssuerAndBack(backend.url);
    expect(locationOf(await visit(callback, cookie))).toBe('/console');
    const query = new URLSearchParams({ tenant: 'acme', issuer: backend.url, client_id: 'reach-console' });
    expect(locationOf(await visit(`/console/auth/start?${query}`))).toMatch(/^\/console#error=/);
    expect(backend.hits('.well-known')).toEqual([]);
  });

  it('renews a token that is about to expire, but not past a revocation', async () => {
    const renewals = () => provider.hits('token').filter(({ raw }) => raw.includes('refresh_token=')).length;
    const headers = await signInAs('eve@acme.example', 29);
    const before = renewals();
    expect((await send('GET', '/v1/me', headers)).status).toBe(200);
    expect(renewals()).toBe(before + 1);
    await reach.http('POST', '/v1/revocations', { as: SUPERVISOR, body: { user: 'eve@acme.example' } });
    expect((await send('GET', '/v1/me', headers)).status).toBe(401);
    expect(renewals()).toBe(before + 1);
  });

  it('keeps a session ended that ran out while the issuer was away', async () => {
    const headers = await signInAs('finn@acme.example', 29);
    const status = async () => (await send('GET', '/console/auth/session', headers)).status;
    provider.lifeSeconds = 4;
    expect(await status()).toBe(200);
    Object.assign(provider, { isAway: true, lifeSeconds: 3600 });
    await until('the session to end', async () => (await status()) === 401).finally(() => (provider.isAway = false));
    expect(await status()).toBe(401);
  });
});

it('counts traffic by status and dimension, whatever the arguments hold', async () => {
  backend.on('gone', (_hit, response) => answer(response, 404));
  await reach.call('look', { receivedAt: 'never', dimension: 'output', text: '\0' });
  await Promise.all(['gone', 'secret', 'secret', 'misspelt'].map((tool) => reach.call(tool)));
  for (const window of ['1h', '24h', '7d']) {
    const { buckets, sampled } = (await reach.http('GET', `/v1/traffic?window=${window}`, { as: SUPERVISOR })).body;
    const totals = {};
    for (const [name, calls] of buckets.flatMap((one) => Object.entries({ ...one.statuses, ...one.failures })))
      totals[name] = (totals[name] ?? 0) + calls;
    expect(totals).toEqual({ succeeded: 1, failed: 1, rejected: 3, data: 1, permission: 2, tool: 1 });
    expect(buckets.filter(({ p50_ms }) => p50_ms >= 0)).toHaveLength(1);
    expect(sampled).toBe(false);
  }
});

it('shows a tool only to those who may call it, and to admins with the reason why they may not', async () => {
  const names = async (as) =>
    (await reach.http('GET', '/v1/directory?q=USE+secret', { as })).body.tools.map(({ name }) => name);
  expect([await names({}), await names(SUPERVISOR)]).toEqual([[], ['secret']]);
  expect((await reach.http('GET', '/v1/directory/secret')).status).toBe(404);
  expect((await reach.http('GET', '/v1/directory/secret', { as: SUPERVISOR })).body.objection).toContain('nobody');
});

it('tries a draft without publishing it or sending its writes', async () => {
  const body = { tools: [readTool('draft'), writeTool('risky')] };
  const { tools } = (await reach.http('POST', '/v1/catalog/trials', { as: SUPERVISOR, body })).body;
  expect(tools.map((one) => one.answer.status)).toEqual(['ok', 'skipped']);
  expect([backend.hits('draft').length, backend.hits('risky').length]).toEqual([1, 0]);
  expect((await reach.http('GET', '/v1/directory/draft', { as: SUPERVISOR })).status).toBe(404);
});
