import { z } from 'zod';
import { Name } from '../names.ts';

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

/** Whoever can change the keys on their way can sign tokens. */
export const KeysUrl = z
  .url({ protocol: /^https?$/, error: 'must be an https URL', abort: true })
  .refine((text) => new URL(text).protocol === 'https:' || LOOPBACK.test(new URL(text).hostname), 'must be https');

const Claim = z.string().min(1).describe("A claim's name, or a JSON Pointer such as /realm_access/roles");

export const KeySet = z.object({ keys: z.array(z.looseObject({ kty: z.string() })) });

export const Issuer = z.strictObject({
  issuer: z.string().min(1).describe("The tokens' `iss`"),
  audience: z.string().min(1).default('agent-reach').describe("The tokens' `aud`"),
  jwks_url: KeysUrl.optional().describe('By default from OpenID Connect discovery'),
  jwks: KeySet.optional().describe('The public keys themselves'),
  agent: Name.optional().describe('Every token is for this agent, whatever it claims'),
  claims: z
    .strictObject({
      agent: Claim.default('agent'),
      user: z.union([Claim, z.literal(false)]).default('sub'),
      roles: Claim.default('roles'),
    })
    .prefault({}),
  roles: z.record(z.string(), z.array(Name)).optional().describe("The issuer's groups, and the roles that each gives"),
  client_id: z.string().min(1).optional().describe('The OAuth client with which people sign in from a browser'),
});
export type Issuer = z.infer<typeof Issuer>;
