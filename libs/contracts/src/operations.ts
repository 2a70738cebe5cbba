import { z } from 'zod';
import { type Caller, internalEvent, question } from './internal.ts';
import type { Json } from './json.ts';
import { Identifier, Name } from './names.ts';

export const ADMIN_SCOPE = 'reach.admin';

export const Switch = z.object({ kind: z.enum(['tool', 'backend', 'agent']), name: Identifier });
export type Switch = z.infer<typeof Switch>;

export const Remark = z.string().regex(/^[^\0\p{Cs}]{0,1000}$/u, 'must be up to 1000 characters of text');

export const DisableBody = z.strictObject({ reason: Remark.optional() });

export const ResolveBody = z.strictObject({
  agent: Name,
  request_id: Identifier,
  status: z.enum(['succeeded', 'failed']),
  note: Remark.optional(),
});
export type ResolveBody = z.infer<typeof ResolveBody>;

/** Who did something, as records show it. */
export const nameOf = ({ agent, user }: Caller): string => user ?? agent;

export const ResolveUnknown = internalEvent<{ key: string; operator: string } & Pick<ResolveBody, 'status' | 'note'>>(
  'executor',
  'resolve-unknown',
);

/** What a backend posted to a long-running call's callback URL. */
export const TaskCallback = internalEvent<{ key: string; body: Json }>('executor', 'task-callback');

/** Withdraws a call that has not been sent, one that awaits approval too. `status` is absent if it is another user's. */
export const WithdrawCall = question<{ caller: Caller; id: string }, { status?: string }>('executor', 'withdraw-call');

/** The MCP client gave up on this call, so a resend gets its outcome though it ends in time. */
export const MarkUnseen = question<{ caller: Caller; id: string }, void>('executor', 'mark-unseen');

export const RevocationBody = z
  .strictObject({
    token: z.string().max(8192).optional().describe('This token'),
    user: Identifier.optional().describe('Every token issued so far for this user'),
    agent: Name.optional().describe('Every token issued so far to this agent'),
    reason: Remark.optional(),
  })
  .refine(({ token, user, agent }) => [token, user, agent].filter(Boolean).length === 1, {
    error: 'give one of token, user and agent',
  });
export type RevocationBody = z.infer<typeof RevocationBody>;

export const ShownRevocation = z.object({
  kind: z.enum(['token', 'user', 'agent']),
  subject: z.string().describe("The name, or the token's digest"),
  by: z.string(),
  reason: z.string().optional(),
  time: z.string(),
});
export type ShownRevocation = z.infer<typeof ShownRevocation>;

export const Me = z.object({
  tenant: z.string(),
  agent: z.string(),
  user: z.string().optional(),
  roles: z.array(z.string()).describe("The user's"),
  operator: z.boolean(),
  scopes: z.array(z.string()),
  can: z.object({ approve: z.boolean(), audit: z.boolean(), admin: z.boolean() }),
});
export type Me = z.infer<typeof Me>;

export const SignIn = z.object({
  issuers: z.array(z.object({ issuer: z.string(), audience: z.string(), client_id: z.string() })),
});
export type SignIn = z.infer<typeof SignIn>;

export const PageQuery = z.strictObject({
  limit: z.coerce.number().int().min(1).max(500).default(50),
  cursor: z.string().max(2000).optional().describe('The `next` of the page before'),
});
export type PageQuery = z.infer<typeof PageQuery>;
