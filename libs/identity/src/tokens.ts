import type { AddressRule, Catalog } from '@reach/catalog';
import { type Caller, digest, isoTime, type JsonObject, MINUTE_MS, Problem } from '@reach/contracts';
import type { Database } from '@reach/database';
import { Cache, type Lifecycle } from '@reach/runtime';
import { log } from '@reach/telemetry';
import { compactVerify, decodeJwt, SignJWT } from 'jose';
import { AUDIENCE, type Identity, identityIn, isFor } from './claims.rules.ts';
import type { InstallationKey, SigningKey } from './installation-key.ts';
import { Issuers } from './issuers.ts';
import { Revocations } from './revocations.ts';

const ALGORITHM = 'EdDSA';
const MAX_TOKEN_LENGTH = 8192;
const KEY_POLL_MS = 1000;

const notOurs = () => new Problem('invalid_token', 'The token was not signed by this installation.');

export interface Verified extends Identity {
  /** Of what was signed: a signature can be rewritten and stay valid. */
  digest: string;
  /** When its key retires. */
  retiresAt: number;
  /** Whether the keys and settings that it was checked against still stand. */
  holds: () => boolean;
}

export function issueToken(
  key: InstallationKey,
  { tenant, agent, user, roles, operator }: Caller,
  ttlMs: number,
): Promise<string> {
  // To the millisecond, so that a token made right after a revocation works.
  return new SignJWT({ tenant, agent, sub: user, roles, operator, iat: Date.now() / 1000 })
    .setProtectedHeader({ alg: ALGORITHM })
    .setAudience(AUDIENCE)
    .setExpirationTime(Math.ceil((Date.now() + ttlMs) / 1000))
    .sign(key.privateKey);
}

interface Sources {
  key: InstallationKey;
  database: Database;
  catalog: Catalog;
  addresses: AddressRule;
  lifecycle: Lifecycle;
}

export class Tokens {
  // A signature takes longer to check than the rest of a call. The time limit lets an issuer's withdrawn key lapse.
  private readonly verified = new Cache<string, Promise<Verified>>({
    max: 20_000,
    ttl: MINUTE_MS,
    ttlResolution: 1000,
  });

  private constructor(
    private readonly key: InstallationKey,
    private readonly issuers: Issuers,
    readonly revocations: Revocations,
  ) {}

  /** Reads the revocations, and keeps following them and the key. */
  static async follow({ key, database, catalog, addresses, lifecycle }: Sources): Promise<Tokens> {
    const revocations = new Revocations(database);
    await revocations.follow(lifecycle);
    const tokens = new Tokens(key, new Issuers(catalog, addresses), revocations);
    lifecycle.every('following the key', KEY_POLL_MS, () => tokens.reloadKey());
    return tokens;
  }

  /**
   * Who sent an `authorization` header, judged at the time it was received. Throws a Problem if nobody we know.
   * `tenant` is for an issuer's token that names none itself.
   */
  async authenticate(authorization: string | undefined, receivedAt: number, tenant?: string): Promise<Caller> {
    const { caller, issuedAt, notBefore, expires, retiresAt, digest: id } = await this.inspect(authorization, tenant);
    if (receivedAt >= expires) throw new Problem('expired_token', `The token expired at ${isoTime(expires)}.`);
    if (receivedAt < notBefore) throw new Problem('invalid_token', 'The token is not valid yet.');
    if (receivedAt >= retiresAt) throw new Problem('invalid_token', 'The key that signed the token was retired.');
    if (this.revocations.covers(caller, issuedAt, id)) throw new Problem('invalid_token', 'The token was revoked.');
    return caller;
  }

  /** What a genuine token says, whether or not it is still valid. */
  async inspect(authorization: string | undefined, tenant = ''): Promise<Verified> {
    if (!authorization) throw new Problem('missing_token', 'Send the header "authorization: Bearer <token>".');
    if (authorization.length > MAX_TOKEN_LENGTH) throw new Problem('invalid_token', 'The token is too long.');
    const name = tenant ? `${tenant}\n${authorization}` : authorization;
    for (;;) {
      const checking = this.verified.getOrInsertComputed(name, () => this.verify(authorization, tenant || undefined));
      let holds = false;
      try {
        const verified = await checking;
        if ((holds = verified.holds())) return verified;
      } finally {
        if (!holds && this.verified.peek(name) === checking) this.verified.delete(name);
      }
    }
  }

  private async verify(authorization: string, tenant?: string): Promise<Verified> {
    const token = /^Bearer +(\S+)\s*$/i.exec(authorization)?.[1];
    if (!token) throw new Problem('invalid_token', 'The authorization header must be "Bearer <token>".');
    const payload = await Promise.try(() => decodeJwt<JsonObject>(token)).catch(() => Promise.reject(notOurs()));
    const id = digest(token.slice(0, token.lastIndexOf('.')));

    let signer = await this.signerOf(token);
    if (!signer && payload.iss !== undefined)
      return { ...(await this.issuers.verify(token, payload, tenant)), digest: id, retiresAt: Infinity };
    // It may have been signed with a key that was added a moment ago.
    signer ??= await this.reloadKey().then(() => this.signerOf(token));
    if (!signer) throw notOurs();
    if (!isFor(payload, AUDIENCE))
      throw new Problem('invalid_token', `The token's claims are wrong: aud: must be ${AUDIENCE}`);
    const { retiresAt } = signer;
    return { ...identityIn(payload), digest: id, retiresAt, holds: () => this.key.keys.includes(signer) };
  }

  private async signerOf(token: string): Promise<SigningKey | undefined> {
    for (const key of this.key.keys) {
      if (await compactVerify(token, key.publicKey, { algorithms: [ALGORITHM] }).catch(() => false)) return key;
    }
    return undefined;
  }

  private async reloadKey(): Promise<void> {
    await this.key.reload().catch((err: unknown) => log.debug({ err }, 'the key could not be read again'));
  }
}
