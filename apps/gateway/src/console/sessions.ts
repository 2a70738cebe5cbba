import { Injectable } from '@nestjs/common';
import { Catalog } from '@reach/catalog';
import { DAY_MS, HOUR_MS, Problem, SECOND_MS } from '@reach/contracts';
import { InstallationKey, issueToken, Tokens } from '@reach/identity';
import { developerOf } from './developer.rules.ts';
import { type Grant, OidcClient, type Provider } from './oidc.client.ts';
import { newSecret, Vault } from './vault.ts';

const SESSION_MS = 12 * HOUR_MS;
const RENEW_BEFORE_MS = 30 * SECOND_MS;

export interface Session extends Grant {
  tenant: string;
  csrf: string;
  /** When the token expires, and when the session does however often its token is renewed. */
  expires: number;
  until: number;
  provider?: Provider;
}

/** A session stands for a token, which never reaches the page. Each request is judged by that token alone. */
@Injectable()
export class ConsoleSessions {
  private readonly renewals = new Map<string, Promise<Session | undefined>>();

  constructor(
    private readonly catalog: Catalog,
    private readonly key: InstallationKey,
    private readonly oidc: OidcClient,
    private readonly tokens: Tokens,
    private readonly vault: Vault,
  ) {}

  async open(grant: Grant, tenant?: string, provider?: Provider): Promise<{ id: string; session: Session }> {
    const id = newSecret();
    const session = {
      ...(await this.check(grant, tenant)),
      provider,
      csrf: newSecret(),
      until: Date.now() + SESSION_MS,
    };
    await this.vault.put('session', id, session, session.until);
    if (!(await this.vault.get('session', id))) throw new Problem('unavailable', "The session can't be stored now.");
    return { id, session };
  }

  async find(id: string | undefined): Promise<Session | undefined> {
    const session = id === undefined ? undefined : await this.vault.get<Session>('session', id);
    if (!id || !session || Date.now() < session.expires - RENEW_BEFORE_MS) return session;
    // A page asks for several things at once, and an issuer may take each refresh token only once.
    const renewed = await this.renewals.getOrInsertComputed(id, () =>
      this.renew(id, session).finally(() => this.renewals.delete(id)),
    );
    if (renewed) return renewed;
    // Another gateway may have used the refresh token first.
    const stored = await this.vault.get<Session>('session', id);
    if (!stored || Date.now() < stored.expires) return stored;
    // Its person is told that it has ended and may walk away, so it must not come back when the issuer does.
    await this.close(id);
    return undefined;
  }

  close(id: string): Promise<void> {
    return this.vault.delete('session', id);
  }

  /** The path of a link that signs in once. Only `reach dev` makes them. */
  async linkFor(tenant: string): Promise<string> {
    const code = newSecret();
    await this.vault.put('link', code, { tenant }, Date.now() + DAY_MS);
    return `/console#link=${code}`;
  }

  async redeem(code: string): Promise<Grant> {
    const link = await this.vault.take<{ tenant: string }>('link', code);
    const revision = link && (await this.catalog.current(link.tenant));
    if (!revision) throw new Problem('invalid_token', 'This link was used already, or has expired.');
    return { token: await issueToken(this.key, developerOf(revision), SESSION_MS) };
  }

  private async check(grant: Grant, named?: string) {
    const authorization = `Bearer ${grant.token}`;
    const { tenant } = await this.tokens.authenticate(authorization, Date.now(), named);
    if (!(await this.catalog.expect(tenant)) || tenant !== (named ?? tenant))
      throw new Problem('wrong_tenant', `The token is for the tenant "${tenant}".`);
    return { ...grant, tenant, expires: (await this.tokens.inspect(authorization, named)).expires };
  }

  private async renew(id: string, session: Session): Promise<Session | undefined> {
    const { provider, refreshToken, tenant, token } = session;
    if (!provider || !refreshToken) return undefined;
    try {
      // A new token would be younger than a revocation of its user, and so escape it.
      const old = await this.tokens.inspect(`Bearer ${token}`, tenant);
      if (this.tokens.revocations.covers(old.caller, old.issuedAt, old.digest)) return undefined;
      const renewed = { ...session, ...(await this.check(await this.oidc.refresh(provider, refreshToken), tenant)) };
      // Its person may have signed out meanwhile.
      if (await this.vault.get('session', id)) await this.vault.put('session', id, renewed, session.until);
      return renewed;
    } catch (error) {
      if (error instanceof Problem) return undefined;
      throw error;
    }
  }
}
