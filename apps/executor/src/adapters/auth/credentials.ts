import type { Auth, BackendCredentials, Caller } from '@reach/contracts';
import type { Hiding } from '../adapter.ts';
import type { Surroundings } from '../surroundings.ts';
import { basicAuthorization, type Grant, loginGrant, oauthGrant } from './grants.ts';
import { requestToken } from './issuer.client.ts';
import type { Proof } from './proof.rules.ts';
import { TokenCache } from './token-cache.ts';

/** One backend's credentials, and the tokens that they have earned. */
export class Credentials {
  private readonly tokens = new TokenCache();

  constructor(
    private readonly backend: BackendCredentials,
    private readonly around: Surroundings,
  ) {}

  get isEmpty(): boolean {
    return !this.backend.auth && !this.backend.headers;
  }

  async proofFor(caller: Caller, exchange: Hiding): Promise<Proof> {
    const { auth, headers: fixed = {} } = this.backend;
    const proof = auth && (await this.authorize(auth, caller, exchange));
    const headers = Object.entries({ ...(await this.around.revealAll(fixed, exchange)), ...proof?.headers });
    return { ...proof, headers: Object.fromEntries(headers.map(([name, value]) => [name.toLowerCase(), value])) };
  }

  /** It asks for no token, and passes over a secret that is no longer set. */
  async hideSecrets(caller: Caller, hiding: Hiding): Promise<void> {
    const { auth, headers = {} } = this.backend;
    await Promise.allSettled([
      ...Object.values(headers).map((value) => this.around.reveal(value, hiding)),
      auth && this.authorize(auth, caller, hiding, async ({ holder }) => this.tokens.peek(holder) ?? ''),
    ]);
  }

  private readonly currentToken = (grant: Grant): Promise<string> =>
    this.tokens.get(grant.holder, async () => requestToken(await grant.request(), this.around.addresses));

  private async authorize(auth: Auth, caller: Caller, exchange: Hiding, tokenFor = this.currentToken): Promise<Proof> {
    const { around } = this;
    const withToken = async (grant: Grant, header: string, prefix: string): Promise<Proof> => {
      const token = await tokenFor(grant);
      exchange.hide(token);
      return { headers: { [header]: prefix + token }, noteRefusal: () => this.tokens.noteRefusal(grant.holder, token) };
    };
    switch (auth.type) {
      case 'api_key': {
        const key = auth.prefix + (await around.reveal(auth.key, exchange));
        if (auth.in === 'query') return { headers: {}, query: [auth.name, key] };
        return { headers: auth.in === 'cookie' ? { cookie: `${auth.name}=${key}` } : { [auth.name]: key } };
      }
      case 'basic': {
        const username = await around.reveal(auth.username, exchange);
        const password = await around.reveal(auth.password ?? '', exchange);
        return { headers: { authorization: basicAuthorization(username, password, exchange) } };
      }
      case 'bearer':
        return { headers: { authorization: `Bearer ${await around.reveal(auth.token, exchange)}` } };
      case 'login': {
        const { header, prefix = header.toLowerCase() === 'authorization' ? 'Bearer ' : '' } = auth;
        return withToken(await loginGrant(auth, around, exchange), header, prefix);
      }
      default:
        return withToken(await oauthGrant(auth, caller, around, exchange), 'authorization', 'Bearer ');
    }
  }
}
