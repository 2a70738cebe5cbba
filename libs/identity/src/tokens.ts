import { type Caller, Identifier, Name, Problem, TenantId } from '@reach/contracts';
import { getOrCreate } from '@reach/runtime';
import { compactVerify, SignJWT } from 'jose';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import type { InstallationKey } from './installation-key.ts';

export const AUDIENCE = 'agent-reach';

const ALGORITHM = 'EdDSA';
const MAX_TOKEN_LENGTH = 8192;
const NOT_BEFORE_TOLERANCE_MS = 5000;

const Claims = z.object({
  tenant: TenantId,
  agent: Name,
  sub: Identifier.optional(),
  roles: z.array(z.string()).optional(),
  aud: z
    .union([z.string(), z.array(z.string())])
    .refine((aud) => [aud].flat().includes(AUDIENCE), `must be ${AUDIENCE}`),
  operator: z.boolean().optional(),
  exp: z.number(),
  nbf: z.number().optional(),
});

interface Verified {
  caller: Caller;
  notBefore: number;
  expires: number;
}

export function issueToken(
  key: InstallationKey,
  { tenant, agent, user, roles, operator }: Caller,
  ttlMs: number,
): Promise<string> {
  return new SignJWT({ tenant, agent, sub: user, roles, operator })
    .setProtectedHeader({ alg: ALGORITHM })
    .setAudience(AUDIENCE)
    .setIssuedAt()
    .setExpirationTime(Math.ceil((Date.now() + ttlMs) / 1000))
    .sign(key.privateKey);
}

export class Tokens {
  // A signature takes longer to check than the rest of a call, and holds for as long as the key does.
  private readonly verified = new LRUCache<string, Promise<Verified>>({ max: 20_000 });

  constructor(private readonly key: InstallationKey) {}

  /** Who sent an `authorization` header, judged at the time it was received. Throws a Problem if nobody we know. */
  async authenticate(authorization: string | undefined, receivedAt: number): Promise<Caller> {
    if (!authorization) throw new Problem('missing_token', 'Send the header "authorization: Bearer <token>".');
    if (authorization.length > MAX_TOKEN_LENGTH) throw new Problem('invalid_token', 'The token is too long.');
    const { caller, notBefore, expires } = await getOrCreate(this.verified, authorization, () =>
      this.verify(authorization).catch((error: unknown) => {
        this.verified.delete(authorization);
        throw error;
      }),
    );
    if (receivedAt >= expires)
      throw new Problem('expired_token', `The token expired at ${new Date(expires).toISOString()}.`);
    if (receivedAt < notBefore) throw new Problem('invalid_token', 'The token is not valid yet.');
    return caller;
  }

  private async verify(authorization: string): Promise<Verified> {
    const token = /^Bearer +(\S+)\s*$/i.exec(authorization)?.[1];
    if (!token) throw new Problem('invalid_token', 'The authorization header must be "Bearer <token>".');
    let payload: unknown;
    try {
      const signed = await compactVerify(token, this.key.publicKey, { algorithms: [ALGORITHM] });
      payload = JSON.parse(Buffer.from(signed.payload).toString());
    } catch {
      throw new Problem('invalid_token', 'The token was not signed by this installation.');
    }
    const claims = Claims.safeParse(payload);
    if (!claims.success) {
      const faults = claims.error.issues.map(({ path, message }) => `${path.join('.')}: ${message}`);
      throw new Problem('invalid_token', `The token's claims are wrong: ${faults.join('; ')}`);
    }
    const { tenant, agent, sub, roles, operator, exp, nbf = 0 } = claims.data;
    return {
      caller: {
        tenant,
        agent,
        ...(sub !== undefined && { user: sub, roles: roles ?? [] }),
        ...(operator && { operator }),
      },
      notBefore: nbf * 1000 - NOT_BEFORE_TOLERANCE_MS,
      expires: Math.max(0, exp * 1000),
    };
  }
}
