import { z } from 'zod';
import type { ReachError } from './errors.ts';
import { type AcceptedRequest, type Caller, internalEvent, question } from './internal.ts';
import { Identifier, Name } from './names.ts';

export interface Spender {
  caller: Caller;
  session?: string;
}

/** Counts an ask as one call. Unless it is refused, its turn comes in `waitMs`. Copies are counted as one. */
export const CountAsk = question<
  AcceptedRequest & Spender & { deadline: number },
  { refusal?: ReachError; waitMs?: number }
>('permission', 'count-ask');

/** Ask before using a model. `refusal` is a `quota_exceeded` that says when to come back. */
export const CheckModelTokens = question<Spender, { refusal?: ReachError }>('permission', 'check-model-tokens');

/** Send after using a model. Copies with one `id` are charged once. */
export const ChargeModelTokens = internalEvent<Spender & { id: string; tokens: number }>(
  'permission',
  'charge-model-tokens',
);

/** A write met another request under its id, so it has no end of its own at which to get its charge back. */
export const RefundCall = internalEvent<AcceptedRequest>('permission', 'refund-call');

export const Usage = z.object({
  rule: z.string().describe('The setting, such as quotas.per_user.calls_per_day or budgets.credits'),
  used: z.number(),
  limit: z.number().optional().describe('Absent for what is counted without a limit'),
  resets_at: z.string().optional(),
});
export type Usage = z.infer<typeof Usage>;

export const UsageQuery = z.strictObject({
  agent: Name.optional(),
  user: Identifier.optional(),
  session: Identifier.optional(),
});

export const UsageReport = z.object({ ...UsageQuery.shape, usage: z.array(Usage) });
export type UsageReport = z.infer<typeof UsageReport>;

/** Whose usage: the tenant's, and that of each of the others that is named. */
export interface Subjects {
  tenant: string;
  agent?: string;
  user?: string;
  session?: string;
}

export const ReadUsage = question<Subjects, Usage[]>('permission', 'read-usage');

/** The writes of one agent and user in one domain, which a stop-loss has put under approval. */
export const Stop = z.object({
  agent: z.string(),
  user: z.string().optional(),
  domain: z.string(),
  reason: z.string(),
  since: z.string(),
  until: z.string(),
});
export type Stop = z.infer<typeof Stop>;

export const Stops = z.object({ stops: z.array(Stop) });
export type Stops = z.infer<typeof Stops>;

export const ResetQuery = z.strictObject({ user: Identifier.optional(), domain: Identifier.optional() });

/** A call was denied, or failed by its caller's own doing. The ledger has it. */
export const CallStruck = internalEvent<{ caller: Caller; tool: string }>('permission', 'call-struck');

export const ListStops = question<{ tenant: string }, Stop[]>('permission', 'list-stops');

/** Ends the agent's stops, or only those with the given user or domain. The answer lists them. */
export const ResetStops = question<{ tenant: string; agent: string; user?: string; domain?: string }, Stop[]>(
  'permission',
  'reset-stops',
);
