import { z } from 'zod';
import { Problem } from './errors.ts';
import { type GrantedCall, internalEvent, question, type RefusedCall } from './internal.ts';
import type { JsonObject } from './json.ts';
import { PageQuery, Remark } from './operations.ts';

export const APPROVE_SCOPE = 'reach.approve';

export const ApprovalState = z.enum(['pending', 'approved', 'denied', 'cancelled', 'expired']);
export type ApprovalState = z.infer<typeof ApprovalState>;

const Arguments = z.record(z.string(), z.unknown()) as z.ZodType<JsonObject>;

/** What the requester is told of an approval that it waits for. */
export const ApprovalNotice = z.object({
  reason: z.string().describe('Why the call waits'),
  by: z.enum(['other', 'requester']).describe('Who decides: another person, or the user that the agent acts for'),
  expires_at: z.string(),
  arguments: Arguments.optional().describe('With `by: requester`: what the user is asked to confirm'),
});
export type ApprovalNotice = z.infer<typeof ApprovalNotice>;

/** An approval as those who may decide it see it. */
export const Approval = ApprovalNotice.extend({
  approval_id: z.string(),
  state: ApprovalState,
  request_id: z.string(),
  agent: z.string(),
  user: z.string().optional(),
  session: z.string().optional(),
  tool: z.string(),
  description: z.string(),
  risk: z.enum(['low', 'medium', 'high']),
  arguments: Arguments.describe('Exactly what the backend will be given, injected arguments included'),
  resource: z.string().optional(),
  rule: z.string(),
  scope: z.string().optional().describe('What the decider must hold; a requester may need none'),
  requested_at: z.string(),
  decided_at: z.string().optional(),
  decided_by: z.string().optional(),
  note: z.string().optional(),
  trace_id: z.string(),
});
export type Approval = z.infer<typeof Approval>;

export const ShownApproval = Approval.extend({ can_decide: z.boolean().describe('Whether this token may decide it') });
export type ShownApproval = z.infer<typeof ShownApproval>;

export const ApprovalsQuery = PageQuery.extend({ state: z.enum([...ApprovalState.options, 'all']).default('pending') });
export type ApprovalsQuery = z.infer<typeof ApprovalsQuery>;

export const ApprovalPage = z.object({ approvals: z.array(ShownApproval), next: z.string().optional() });
export type ApprovalPage = z.infer<typeof ApprovalPage>;

export const DecisionBody = z.strictObject({ decision: z.enum(['approve', 'deny']), note: Remark.optional() });
export type DecisionBody = z.infer<typeof DecisionBody>;

/** A person who decides. Through a channel there is no agent, and the user's roles alone give the scopes. */
export interface Approver {
  tenant: string;
  user: string;
  roles: string[];
  agent?: string;
}

export const noSuchApproval = (): Problem => new Problem('not_found', 'There is no such approval.');

/** Throws a Problem: `not_found`, `forbidden`, or `conflict` once the approval is closed. */
export const DecideApproval = question<DecisionBody & { id: string; approver: Approver }, Approval>(
  'permission',
  'decide-approval',
);

/** For a channel, so with sensitive arguments redacted. It comes at least once, and `opened` may follow `closed`. */
export interface ApprovalNews {
  tenant: string;
  revision: string;
  approval: Approval;
}

export const ApprovalOpened = internalEvent<ApprovalNews>('delivery', 'approval-opened');
export const ApprovalClosed = internalEvent<ApprovalNews>('delivery', 'approval-closed');

export interface Hold {
  id: string;
  rule: string;
  reason: string;
  by: ApprovalNotice['by'];
  scope?: string;
  since: number;
  expiresAt: number;
}

/** A call that the policy allows once a person has approved it. */
export interface HeldCall extends GrantedCall {
  hold: Hold;
}

/**
 * A call that may not be sent as it stands. The executor answers it if the ledger can, by its id or its key.
 * Otherwise it enters the refusal, or holds the call's row and has the approval opened.
 */
export const ScreenCall = internalEvent<
  { call: HeldCall; refusal?: undefined } | { call: GrantedCall; refusal: RefusedCall['refusal'] }
>('executor', 'screen-call');

export const OpenApproval = internalEvent<HeldCall>('permission', 'open-approval');

/** The answer is the state that stands. */
export const CancelApproval = question<HeldCall, ApprovalState>('permission', 'cancel-approval');

/** A step of an ask or a flow awaits approval. It comes at least once, and may follow the step's end. */
export const StepWaits = internalEvent<{ request: HeldCall; approvalId: string; approval: ApprovalNotice }>(
  'router',
  'step-waits',
);
