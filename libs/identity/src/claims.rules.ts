import {
  type Caller,
  Identifier,
  isObject,
  type Issuer,
  type Json,
  type JsonObject,
  Name,
  pointerSegments,
  Problem,
  TenantId,
} from '@reach/contracts';
import { z } from 'zod';

export const AUDIENCE = 'agent-reach';

const NOT_BEFORE_TOLERANCE_MS = 5000;
const LAST_SECOND = 8.64e12;

const Claims = z.object({
  tenant: TenantId,
  agent: Name,
  sub: Identifier.optional(),
  roles: z.array(z.string()).optional(),
  operator: z.boolean().optional(),
  exp: z.number(),
  nbf: z.number().optional(),
  iat: z.number().optional(),
});

export interface Identity {
  caller: Caller;
  /** Zero if the token doesn't say, so that any revocation of its holder covers it. */
  issuedAt: number;
  notBefore: number;
  expires: number;
}

export const isFor = (payload: JsonObject, audience: string): boolean => [payload.aud].flat().includes(audience);

export function identityIn(payload: object): Identity {
  const claims = Claims.safeParse(payload);
  if (!claims.success) {
    const faults = claims.error.issues.map(({ path, message }) => `${path.join('.')}: ${message}`);
    throw new Problem('invalid_token', `The token's claims are wrong: ${faults.join('; ')}`);
  }
  const { tenant, agent, sub, roles, operator, exp, nbf = 0, iat = 0 } = claims.data;
  return {
    caller: {
      tenant,
      agent,
      ...(sub !== undefined && { user: sub, roles: roles ?? [] }),
      ...(operator && { operator }),
    },
    issuedAt: iat * 1000,
    notBefore: nbf * 1000 - NOT_BEFORE_TOLERANCE_MS,
    expires: Math.min(Math.max(0, exp), LAST_SECOND) * 1000,
  };
}

const claimIn = (payload: JsonObject, name: string): Json | undefined =>
  (name.startsWith('/') ? pointerSegments(name) : [name]).reduce<Json | undefined>(
    (at, key) => (isObject(at) && Object.hasOwn(at, key) ? at[key] : undefined),
    payload,
  );

/** An issuer speaks only for the tenant that lists it, and never makes an operator. */
export function identityFrom({ agent, claims, roles }: Issuer, tenant: string, payload: JsonObject): Identity {
  const given = claimIn(payload, claims.roles);
  const groups = (typeof given === 'string' ? given.split(' ') : Array.isArray(given) ? given : []).filter(
    (group) => typeof group === 'string',
  );
  return identityIn({
    tenant,
    agent: agent ?? claimIn(payload, claims.agent),
    sub: claims.user === false ? undefined : claimIn(payload, claims.user),
    roles: roles
      ? [...new Set(groups.flatMap((group) => (Object.hasOwn(roles, group) && roles[group]) || []))]
      : groups,
    exp: payload.exp,
    nbf: payload.nbf,
    iat: payload.iat,
  });
}
