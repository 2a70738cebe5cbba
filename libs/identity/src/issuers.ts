import type { AddressRule, Catalog, Revision } from '@reach/catalog';
import { digest, type Issuer, type JsonObject, Problem, TenantId } from '@reach/contracts';
import { Cache } from '@reach/runtime';
import { compactVerify, errors } from 'jose';
import { type Identity, identityFrom, isFor } from './claims.rules.ts';
import { IssuerKeys, type Keys } from './issuer-keys.client.ts';

/** Never a shared secret: a public key could pass for one. */
const ALGORITHMS = ['RS', 'PS', 'ES'].flatMap((family) => [256, 384, 512].map((bits) => family + bits));
const OPTIONS = { algorithms: [...ALGORITHMS, 'EdDSA', 'Ed25519'] };

async function isSignedBy(token: string, keys: Keys): Promise<boolean | 'unknown key'> {
  try {
    await compactVerify(token, keys, OPTIONS);
    return true;
  } catch (error) {
    if (error instanceof errors.JWKSNoMatchingKey) return 'unknown key';
    if (!(error instanceof errors.JWKSMultipleMatchingKeys)) return false;
    for await (const key of error) if (await compactVerify(token, key, OPTIONS).catch(() => false)) return true;
    return false;
  }
}

/** Checks tokens against the issuers that tenants list. */
export class Issuers {
  private readonly keys = new Cache<string, IssuerKeys>({ max: 10_000 });

  constructor(
    private readonly catalog: Catalog,
    private readonly addresses: AddressRule,
  ) {}

  /**
   * The tenant is the one that the token or its sender names. It is never looked up by issuer, or a tenant could
   * capture another's people by listing theirs.
   */
  async verify(token: string, payload: JsonObject, named?: string): Promise<Identity & { holds: () => boolean }> {
    const { tenants, version } = this.catalog;
    const tenant = TenantId.safeParse(payload.tenant ?? named ?? (tenants.length === 1 ? tenants[0] : undefined)).data;
    if (!tenant) throw new Problem('invalid_token', 'The token names no tenant. Send the header "reach-tenant".');
    const issuer = issuerOf(await this.catalog.expect(tenant), payload);
    if (!issuer) throw new Problem('invalid_token', "The tenant lists no issuer with the token's `iss` and `aud`.");

    const source = digest(tenant, issuer.issuer, issuer.jwks_url, issuer.jwks);
    const keys = this.keys.getOrInsertComputed(source, () => new IssuerKeys(issuer, this.addresses));
    let signed = await isSignedBy(token, await keys.current());
    if (signed === 'unknown key') signed = await isSignedBy(token, await keys.fresh());
    if (signed !== true) throw new Problem('invalid_token', "The token was not signed by one of its issuer's keys.");
    return { ...identityFrom(issuer, tenant, payload), holds: () => this.catalog.version === version };
  }
}

const issuerOf = (revision: Revision | undefined, payload: JsonObject): Issuer | undefined =>
  revision?.settings.issuers.find(({ issuer, audience }) => issuer === payload.iss && isFor(payload, audience));
