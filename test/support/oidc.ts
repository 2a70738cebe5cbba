import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import { hash } from 'node:crypto';
import { answer, startBackend } from './backend.ts';

const CLIENT = 'reach-console';

/** An OpenID Connect provider that signs `person` in without asking. It holds clients to PKCE, and rotates refresh tokens. */
export async function startProvider() {
  const server = await startBackend();
  // Another site than the gateway's 127.0.0.1, as a real issuer is.
  const issuer = `http://localhost:${server.port}`;
  const { publicKey, privateKey } = await generateKeyPair('RS256');
  const keys = [await exportJWK(publicKey)];
  const grants = new Map();
  const keep = (grant) => {
    const secret = crypto.randomUUID();
    grants.set(secret, grant);
    return secret;
  };
  const provider = {
    issuer,
    person: { email: 'dana@acme.example', groups: ['leads'] },
    lifeSeconds: 3600,
    isAway: false,
    hits: server.hits,
    close: () => server.close(),
    /** For `issuers` in tenant.yaml. */
    settings: {
      issuer,
      audience: CLIENT,
      client_id: CLIENT,
      agent: 'console',
      claims: { user: 'email', roles: 'groups' },
      roles: { leads: ['supervisor', 'user'] },
    },
  };

  server.on('.well-known', () => ({
    issuer,
    authorization_endpoint: `${issuer}/authorize`,
    token_endpoint: `${issuer}/token`,
    jwks_uri: `${issuer}/keys`,
  }));
  server.on('keys', () => ({ keys }));
  server.on('authorize', ({ url }, response) => {
    const asked = Object.fromEntries(new URL(url, issuer).searchParams);
    const query = new URLSearchParams({ code: keep({ ...asked, person: provider.person }), state: asked.state });
    answer(response, 302, '', { location: `${asked.redirect_uri}?${query}` });
  });
  server.on('token', async ({ raw }, response) => {
    if (provider.isAway) return answer(response, 503);
    const { code, refresh_token, code_verifier, redirect_uri } = Object.fromEntries(new URLSearchParams(raw));
    const grant = grants.get(code ?? refresh_token);
    grants.delete(code ?? refresh_token);
    const isProven = () =>
      grant.code_challenge === hash('sha256', code_verifier, 'base64url') && grant.redirect_uri === redirect_uri;
    if (!grant || (code && !isProven())) return answer(response, 400, { error: 'invalid_grant' });
    const idToken = await new SignJWT({ nonce: grant.nonce, ...grant.person, sub: grant.person.email })
      .setProtectedHeader({ alg: 'RS256' })
      .setIssuer(issuer)
      .setAudience(CLIENT)
      .setIssuedAt()
      .setExpirationTime(`${provider.lifeSeconds}s`)
      .sign(privateKey);
    return { token_type: 'Bearer', access_token: 'opaque', id_token: idToken, refresh_token: keep(grant) };
  });
  return provider;
}
