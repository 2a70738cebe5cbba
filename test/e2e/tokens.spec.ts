import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import { SUPERVISOR, WITH_CONSOLE } from '../support/approvals.ts';
import { answer, startBackend } from '../support/backend.ts';
import { IN_CLUSTER, startInstallation } from '../support/installation.ts';
import { callEvent } from '../support/kafka.ts';
import { cli } from '../support/processes.ts';
import { times, until } from '../support/waiting.ts';
import { httpBackend, readTool, tenantFiles } from '../support/workspace.ts';

async function makeKey(kid, alg) {
  const { privateKey, publicKey } = await generateKeyPair(alg);
  return { kid, alg, privateKey, jwk: { ...(await exportJWK(publicKey)), kid } };
}

let idp, reach, first, second, stranger;
beforeAll(async () => {
  idp = await startBackend();
  [first, second, stranger] = await Promise.all([makeKey('a', 'RS256'), makeKey('b', 'ES256'), makeKey('a', 'RS256')]);
  idp.on('.well-known', () => ({ issuer: idp.url, jwks_uri: `${idp.url}/keys` }));
  idp.on('keys', () => ({ keys: [first.jwk] }));
  idp.on('down', (_hit, response) => answer(response, 500));
  const common = { backends: { main: httpBackend(idp.url) }, tools: [readTool('look')], ...WITH_CONSOLE };
  const people = {
    agent: 'console',
    claims: { user: 'email', roles: '/realm/groups' },
    roles: { Leads: ['supervisor'] },
  };
  reach = await startInstallation(
    {
      ...tenantFiles({
        ...common,
        issuers: [
          { issuer: idp.url },
          { issuer: idp.url, audience: 'web', client_id: 'web', ...people },
          { issuer: 'urn:down', jwks_url: `${idp.url}/down` },
        ],
      }),
      ...tenantFiles({ ...common, tenant: 'globex', issuers: [{ issuer: idp.url, jwks: { keys: [stranger.jwk] } }] }),
    },
    { layout: ['gateway', 'router permission executor'] },
  );
});
afterAll(() => Promise.all([reach?.stop(), idp.close()]));

const issued = (claims = {}, { kid, alg, privateKey } = first) =>
  new SignJWT({ iss: idp.url, aud: 'agent-reach', tenant: 'acme', agent: 'helpdesk', exp: 4e9, ...claims })
    .setProtectedHeader({ alg, kid })
    .sign(privateKey);
const me = async (token, headers = {}) =>
  reach.http('GET', '/v1/me', { headers: { authorization: `Bearer ${await token}`, ...headers } });
const statusOf = async (token) => (await me(token)).status;
const revoke = (body) => reach.http('POST', '/v1/revocations', { as: SUPERVISOR, body });

describe("a tenant's own issuer", () => {
  it('is found by discovery, and its keys are fetched once', async () => {
    const tokens = times(5, (n) => issued({ sub: `u${n}`, roles: ['user'] }));
    expect((await Promise.all(tokens.map((token) => me(token))))[0].body).toMatchObject({
      user: 'u0',
      scopes: ['use'],
    });
    expect(idp.hits('keys')).toHaveLength(1);
  });

  it('may leave the tenant to the topic or a header', async () => {
    const token = await issued({ tenant: undefined });
    expect((await me(token)).body.detail).toContain('reach-tenant');
    const headers = { authorization: `Bearer ${token}` };
    const call = { tool: 'look' };
    if (IN_CLUSTER)
      await reach.kafka.send(reach.topic('requests'), [{ headers, value: JSON.stringify(callEvent('x', call)) }]);
    else
      await reach.http('POST', '/v1/calls', {
        headers: { ...headers, 'reach-tenant': 'acme' },
        body: { id: 'x', ...call },
      });
    expect((await reach.result('x')).status).toBe('succeeded');
    expect((await me(token, { 'reach-tenant': 'globex' })).status).toBe(401);
  });

  it('has its claims mapped to an agent, a user and roles, and makes no operator', async () => {
    const claims = {
      aud: ['web'],
      email: 'bo@acme.test',
      realm: { groups: ['Leads', 'user', 'constructor'] },
      operator: true,
    };
    expect((await me(issued(claims))).body).toMatchObject({
      tenant: 'acme',
      agent: 'console',
      user: 'bo@acme.test',
      roles: ['supervisor'],
      operator: false,
      can: { approve: true, audit: true, admin: true },
    });
    expect((await reach.http('GET', '/v1/sign-in/acme', { as: null })).body.issuers).toEqual([
      { issuer: idp.url, audience: 'web', client_id: 'web' },
    ]);
  });

  it.each([
    ['another key', () => issued({}, stranger)],
    ['another tenant', () => issued({ tenant: 'globex' })],
    ['another audience', () => issued({ aud: 'elsewhere' })],
    ['another issuer', () => issued({ iss: 'urn:other' })],
    ['no expiry', () => issued({ exp: undefined })],
    ['an expiry that has passed', () => issued({ exp: 1 })],
    ['no signature', async () => `${btoa('{"alg":"none"}').replace(/=+/, '')}.${(await issued()).split('.')[1]}.`],
    ['the public key as a secret', () => issued({}, { kid: 'a', alg: 'HS256', privateKey: Buffer.from(first.jwk.n) })],
  ])('is not believed with %s', async (_, token) => {
    expect(await statusOf(token())).toBe(401);
  });

  it('can add a key at any time, and its outage is no verdict on a token', async () => {
    idp.on('keys', () => ({ keys: [first.jwk, second.jwk] }));
    await until('the new key', async () => (await statusOf(issued({}, second))) === 200);
    expect([await statusOf(issued({ sub: 'old' })), await statusOf(issued({ iss: 'urn:down' }))]).toEqual([200, 503]);
  });
});

describe('revocation', () => {
  const own = async (...args) =>
    (await cli(['token', '--tenant', 'acme', '--data', reach.data, ...args])).stdout.trim();

  it('ends one token, and no other', async () => {
    const [token, other] = await Promise.all([issued({ jti: '1' }), issued({ jti: '2' })]);
    expect(await statusOf(token)).toBe(200);
    expect((await reach.cli('revoke', 'token', token, '--tenant', 'acme')).code).toBe(0);
    expect([(await me(token)).body.detail, await statusOf(other)]).toEqual(['The token was revoked.', 200]);
    for (const body of [
      { token: await reach.token({ tenant: 'globex' }) },
      { token: 'x' },
      {},
      { user: 'a', agent: 'b' },
    ])
      expect((await revoke(body)).status).toBe(400);
  });

  it("ends a user's tokens so far, in that tenant", async () => {
    const before = await reach.token({ user: 'eve', iat: Date.now() / 1000 - 1 });
    await revoke({ user: 'eve', reason: 'lost laptop' });
    const after = [reach.token({ user: 'eve', tenant: 'globex' }), own('--agent', 'helpdesk', '--user', 'eve')];
    expect(await Promise.all([before, issued({ sub: 'eve' }), ...after].map(statusOf))).toEqual([401, 401, 200, 200]);
    const { revocations } = (await reach.http('GET', '/v1/revocations', { as: SUPERVISOR })).body;
    expect(revocations[0]).toMatchObject({ kind: 'user', subject: 'eve', by: 'boss', reason: 'lost laptop' });
  });

  it("can't shut the operator out", async () => {
    await revoke({ agent: 'other' });
    const tokens = [{ agent: 'other' }, { agent: 'other', operator: true }].map(reach.token);
    expect(await Promise.all(tokens.map(statusOf))).toEqual([401, 200]);
  });

  it('by a new signing key overlaps with the old one, and then ends it', async () => {
    const old = await reach.token();
    await cli(['rotate-key', '--data', reach.data, '--overlap', '1h']);
    const fresh = await own('--agent', 'helpdesk');
    expect([await statusOf(fresh), await statusOf(old)]).toEqual([200, 200]);

    await cli(['rotate-key', '--data', reach.data, '--overlap', '1s']);
    await until('both to retire', async () => (await statusOf(old)) === 401 && (await statusOf(fresh)) === 401);
    expect((await reach.cli('call', 'look', '--tenant', 'acme', '--agent', 'helpdesk')).code).toBe(0);
  });
});
