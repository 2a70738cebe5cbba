import { type Auth, type Caller, digest } from '@reach/contracts';
import { type Hiding, Misconfigured } from '../adapter.ts';
import type { Surroundings } from '../surroundings.ts';
import { signAssertion } from './assertion.ts';
import type { TokenRequest } from './issuer.client.ts';

type AuthOf<Type> = Extract<Auth, { type: Type }>;

/** How to get a token. */
export interface Grant {
  /** Calls with the same holder share a token. It covers the secrets, so a rotated one brings a new token. */
  holder: string;
  request(): Promise<TokenRequest>;
}

export function basicAuthorization(username: string, password: string, exchange: Hiding): string {
  const encoded = Buffer.from(`${username}:${password}`).toString('base64');
  exchange.hide(encoded);
  return `Basic ${encoded}`;
}

export async function loginGrant(auth: AuthOf<'login'>, around: Surroundings, exchange: Hiding): Promise<Grant> {
  const fields = await around.revealAll(auth.body, exchange);
  const isJson = auth.format === 'json';
  return {
    holder: digest(fields),
    request: async () => ({
      url: auth.url,
      headers: isJson ? { 'content-type': 'application/json' } : ({} as Record<string, string>),
      body: isJson ? JSON.stringify(fields) : new URLSearchParams(fields),
      pointers: { token: auth.token, expiresIn: auth.expires_in },
      defaultLifeMs: auth.ttl_ms,
    }),
  };
}

const exchangeFields = (grant: AuthOf<'token_exchange'>['grant'], assertion: string): Record<string, string> =>
  grant === 'jwt_bearer'
    ? { grant_type: 'urn:ietf:params:oauth:grant-type:jwt-bearer', assertion }
    : {
        grant_type: 'urn:ietf:params:oauth:grant-type:token-exchange',
        subject_token: assertion,
        subject_token_type: 'urn:ietf:params:oauth:token-type:jwt',
      };

export async function oauthGrant(
  auth: AuthOf<'client_credentials' | 'token_exchange'>,
  caller: Caller,
  around: Surroundings,
  exchange: Hiding,
): Promise<Grant> {
  const perUser = auth.type === 'token_exchange' ? auth : undefined;
  if (perUser && caller.user === undefined)
    throw new Misconfigured("The backend is called with a user's own token, and this call names no user.");
  const id = await around.reveal(auth.client_id, exchange);
  const secret = await around.reveal(auth.client_secret ?? '', exchange);
  const pem = await around.reveal(perUser?.signing_key ?? '', exchange);
  const parameters = await around.revealAll(auth.parameters, exchange);
  const inHeader = secret && auth.client_auth === 'basic';

  const grantFields = async () => {
    if (!perUser) return { grant_type: 'client_credentials' };
    const { key_id: keyId, issuer = id, audience = auth.token_url } = perUser;
    return exchangeFields(perUser.grant, await signAssertion({ pem, keyId, issuer, audience }, caller));
  };
  return {
    holder: digest(id, secret, pem, parameters, perUser && [caller.agent, caller.user]),
    request: async () => ({
      url: auth.token_url,
      // RFC 6749, 2.3.1: both are form-encoded before they are joined.
      headers: inHeader
        ? { authorization: basicAuthorization(encodeURIComponent(id), encodeURIComponent(secret), exchange) }
        : ({} as Record<string, string>),
      body: new URLSearchParams({
        ...parameters,
        ...(auth.scopes.length > 0 && { scope: auth.scopes.join(' ') }),
        ...(!inHeader && { client_id: id, ...(secret && { client_secret: secret }) }),
        ...(await grantFields()),
      }),
      pointers: { token: '/access_token', expiresIn: '/expires_in' },
      defaultLifeMs: auth.ttl_ms,
    }),
  };
}
