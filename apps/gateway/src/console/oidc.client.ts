import { Injectable } from '@nestjs/common';
import { AddressRule, Catalog, guardedFetch } from '@reach/catalog';
import { KeysUrl, MIB, Problem, SECOND_MS } from '@reach/contracts';
import { log } from '@reach/telemetry';
import type { TokenEndpointResponse } from 'oauth4webapi';
import { newSecret } from './vault.ts';

const TIMEOUT_MS = 10 * SECOND_MS;

export interface Provider {
  tenant: string;
  issuer: string;
  clientId: string;
}

/** What must be remembered while the browser is at the issuer. */
export interface Attempt extends Provider {
  state: string;
  nonce: string;
  verifier: string;
  redirectUri: string;
}

export interface Grant {
  token: string;
  refreshToken?: string;
}

/** The authorization code flow of OpenID Connect, as a public client with PKCE. */
@Injectable()
export class OidcClient {
  constructor(
    private readonly catalog: Catalog,
    private readonly addresses: AddressRule,
  ) {}

  begin(provider: Provider, redirectUri: string): Promise<{ url: string; attempt: Attempt }> {
    return this.talk(provider, async ({ oauth, server }) => {
      const attempt = { ...provider, redirectUri, state: newSecret(), nonce: newSecret(), verifier: newSecret() };
      const url = new URL(KeysUrl.parse(server.authorization_endpoint));
      const offered = ['profile', 'email'].filter((scope) => server.scopes_supported?.includes(scope) ?? true);
      for (const [name, value] of Object.entries({
        response_type: 'code',
        client_id: provider.clientId,
        redirect_uri: redirectUri,
        scope: ['openid', ...offered].join(' '),
        state: attempt.state,
        nonce: attempt.nonce,
        code_challenge: await oauth.calculatePKCECodeChallenge(attempt.verifier),
        code_challenge_method: 'S256',
      }))
        url.searchParams.set(name, value);
      return { url: url.href, attempt };
    });
  }

  finish(attempt: Attempt, answer: URLSearchParams): Promise<Grant> {
    const { state, nonce, verifier, redirectUri } = attempt;
    return this.talk(attempt, async ({ oauth, server, client, options, grantIn }) => {
      const code = oauth.validateAuthResponse(server, client, answer, state);
      const response = await oauth.authorizationCodeGrantRequest(
        server,
        client,
        oauth.None(),
        code,
        redirectUri,
        verifier,
        options,
      );
      return grantIn(await oauth.processAuthorizationCodeResponse(server, client, response, { expectedNonce: nonce }));
    });
  }

  refresh(provider: Provider, refreshToken: string): Promise<Grant> {
    return this.talk(provider, async ({ oauth, server, client, options, grantIn }) => {
      const response = await oauth.refreshTokenGrantRequest(server, client, oauth.None(), refreshToken, options);
      const grant = grantIn(await oauth.processRefreshTokenResponse(server, client, response));
      return { ...grant, refreshToken: grant.refreshToken ?? refreshToken };
    });
  }

  private async talk<T>(provider: Provider, work: (issuer: Awaited<ReturnType<OidcClient['discover']>>) => Promise<T>) {
    try {
      return await work(await this.discover(provider));
    } catch (error) {
      if (error instanceof Problem) throw error;
      // Not the whole error: its cause may hold tokens.
      const { message, error: code } = error as Error & { error?: string };
      log.warn({ tenant: provider.tenant, issuer: provider.issuer, cause: message, code }, 'a sign-in failed');
      throw new Problem('invalid_token', `The issuer did not sign you in: ${message}`);
    }
  }

  private async discover({ tenant, issuer, clientId }: Provider) {
    const listed = (await this.catalog.current(tenant))?.settings.issuers.find(
      (one) => one.issuer === issuer && one.client_id === clientId,
    );
    if (!listed) throw new Problem('not_found', 'The tenant lists no such issuer with a client_id.');
    const oauth = await import('oauth4webapi');
    const guarded = guardedFetch(this.addresses, { maxBytes: MIB });
    const options = {
      signal: () => AbortSignal.timeout(TIMEOUT_MS),
      // KeysUrl allows plain HTTP on loopback only.
      [oauth.allowInsecureRequests]: true,
      [oauth.customFetch]: (url: string, init: object) => guarded(KeysUrl.parse(url), init),
    };
    const url = new URL(issuer);
    return {
      oauth,
      options,
      client: { client_id: clientId },
      server: await oauth.processDiscoveryResponse(url, await oauth.discoveryRequest(url, options)),
      // An ID token is addressed to the client, so any other audience means the access token.
      grantIn: (answer: TokenEndpointResponse): Grant => ({
        token: (listed.audience === clientId && answer.id_token) || answer.access_token,
        refreshToken: answer.refresh_token,
      }),
    };
  }
}
