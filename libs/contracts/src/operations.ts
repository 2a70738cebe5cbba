import { z } from 'zod';
import { type Caller, internalEvent } from './internal.ts';
import type { Json } from './json.ts';
import { Identifier, Name } from './names.ts';

export const ADMIN_SCOPE = 'reach.admin';

export const Switch = z.object({ kind: z.enum(['tool', 'backend', 'agent']), name: Identifier });
export type Switch = z.infer<typeof Switch>;

const Remark = z.string().regex(/^[^\0\p{Cs}]{0,1000}$/u, 'must be up to 1000 characters of text');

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
