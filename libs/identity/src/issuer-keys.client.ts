import { AddressRefused, type AddressRule, guardedFetch } from '@reach/catalog';
import { type Issuer, KeySet, KeysUrl, MIB, MINUTE_MS, Problem, SECOND_MS } from '@reach/contracts';
import { Outage } from '@reach/runtime';
import { createLocalJWKSet } from 'jose';
import { z } from 'zod';

export type Keys = ReturnType<typeof createLocalJWKSet>;

const FRESH_FOR_MS = 5 * MINUTE_MS;
/** Tokens with made-up key ids must not turn into a flood at the issuer. */
const COOL_DOWN_MS = 2 * SECOND_MS;
const TIMEOUT_MS = 5 * SECOND_MS;

/** One issuer's public keys. While the issuer is away, the last that it gave stay in use. */
export class IssuerKeys {
  private keys?: Keys;
  private fetchedAt = -Infinity;
  private latest?: { at: number; keys: Promise<Keys> };
  private readonly outage: Outage;

  constructor(
    private readonly issuer: Issuer,
    private readonly addresses: AddressRule,
  ) {
    this.outage = new Outage(`The issuer ${issuer.issuer}`);
    if (issuer.jwks) this.keys = createLocalJWKSet(issuer.jwks);
  }

  async current(): Promise<Keys> {
    const { keys } = this;
    if (!keys) return this.fresh();
    if (Date.now() - this.fetchedAt > FRESH_FOR_MS) this.fresh().catch(() => {});
    return keys;
  }

  /** For a key that isn't known yet. Throws Unavailable if the issuer doesn't answer. */
  async fresh(): Promise<Keys> {
    if (this.issuer.jwks && this.keys) return this.keys;
    if (!this.latest || Date.now() - this.latest.at > COOL_DOWN_MS) {
      const latest = { at: Infinity, keys: this.fetchKeys().finally(() => void (latest.at = Date.now())) };
      this.latest = latest;
    }
    return this.latest.keys;
  }

  private async fetchKeys(): Promise<Keys> {
    try {
      const url = this.issuer.jwks_url ?? (await this.discover());
      this.keys = createLocalJWKSet(KeySet.parse(await this.get(url)));
      this.fetchedAt = Date.now();
      this.outage.end();
      return this.keys;
    } catch (error) {
      const unavailable = this.outage.begin(error);
      // No wait would help, and a request on Kafka would wait for ever.
      throw error instanceof AddressRefused
        ? new Problem('invalid_token', "The issuer's address is not allowed here.")
        : unavailable;
    }
  }

  /** OpenID Connect Discovery 1.0, section 4. */
  private async discover(): Promise<string> {
    const { issuer } = this.issuer;
    const metadata = await this.get(`${KeysUrl.parse(issuer).replace(/\/$/, '')}/.well-known/openid-configuration`);
    return z.object({ issuer: z.literal(issuer), jwks_uri: KeysUrl }).parse(metadata).jwks_uri;
  }

  private async get(url: string): Promise<unknown> {
    const response = await guardedFetch(this.addresses, { maxBytes: MIB })(url, {
      headers: { accept: 'application/json' },
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    if (response.ok) return response.json();
    await response.body?.cancel();
    throw new Error(`${url} answered HTTP ${response.status}`);
  }
}
