import { type AddressRule, asText, guardedFetch, valueAt } from '@reach/catalog';
import { MIB, SECOND_MS } from '@reach/contracts';
import { Misconfigured } from '../adapter.ts';
import { readBody } from '../http/response.rules.ts';
import type { IssuedToken } from './token-cache.ts';

export interface TokenRequest {
  url: string;
  headers: Record<string, string>;
  body: string | URLSearchParams;
  /** Where the answer has the token and its life in seconds. */
  pointers: { token: string; expiresIn: string };
  defaultLifeMs: number;
}

const TIMEOUT_MS = 10_000;

/** Errors keep only the status and OAuth's error code: an issuer's text may hold tokens that nobody knows to hide. */
export async function requestToken(request: TokenRequest, addresses: AddressRule): Promise<IssuedToken> {
  const { url, headers, body, pointers, defaultLifeMs } = request;
  const response = await guardedFetch(addresses, { maxBytes: MIB })(url, {
    method: 'POST',
    headers: { accept: 'application/json', ...headers },
    body,
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  const { status } = response;
  const answer = readBody(Buffer.from(await response.arrayBuffer()), 'application/json').body;
  const code = asText(valueAt(answer, '/error') ?? '');
  const cause = `the token's issuer answered HTTP ${status}${/^[a-z_]{1,40}$/.test(code) ? `, ${code}` : ''}`;
  if (status >= 500 || status === 429 || status === 408) throw new Error('no token', { cause });
  if (!response.ok) throw new Misconfigured("The backend's credentials were refused.", { cause });

  const value = valueAt(answer, pointers.token);
  if (typeof value !== 'string' || !value)
    throw new Misconfigured("The backend's login gave no token.", {
      cause: `${cause}, with no text at ${pointers.token}`,
    });
  const seconds = Number(valueAt(answer, pointers.expiresIn));
  return { value, lifeMs: seconds > 0 ? seconds * SECOND_MS : defaultLifeMs };
}
