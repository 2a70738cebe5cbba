import {
  type Approval,
  type ApprovalNotice,
  APPROVE_SCOPE,
  type Approver,
  type Caller,
  type Hold,
  isoTime,
  type JsonObject,
} from '@reach/contracts';
import { oncePer } from '@reach/runtime';
import type { Revision } from '../revision.ts';
import type { Tool } from '../tool.ts';

export type Terms = Pick<Hold, 'by' | 'scope'>;

export const STOP_LOSS_RULE = 'limits.stop_loss';

const defaultScope = ({ settings }: Revision) => settings.approval.scope ?? APPROVE_SCOPE;

/** Who decides a call that waits by this rule. A caller under stop-loss, or without a user, can't vouch for itself. */
export function termsOf({ manifest: { approval }, revision }: Tool, rule: string, user: string | undefined): Terms {
  return approval?.by === 'requester' && user !== undefined && rule !== STOP_LOSS_RULE
    ? { by: 'requester', scope: approval.scope }
    : { by: 'other', scope: approval?.scope ?? defaultScope(revision) };
}

/** The scopes with which some call of the tenant can be approved. */
const approvalScopesOf = oncePer((revision: Revision): string[] => [
  ...new Set([defaultScope(revision), ...revision.tools.flatMap(({ manifest }) => manifest.approval?.scope ?? [])]),
]);

const hasConfirmations = oncePer(({ tools }: Revision) =>
  tools.some(({ manifest }) => manifest.approval?.by === 'requester'),
);

export function mayDecideSome(revision: Revision, caller: Caller): boolean {
  if (caller.user === undefined || caller.operator || !revision.agents.has(caller.agent)) return false;
  const held = revision.scopesOf(caller);
  return hasConfirmations(revision) || approvalScopesOf(revision).some((scope) => held.has(scope));
}

export function scopesOfApprover(revision: Revision, { agent, ...person }: Approver): ReadonlySet<string> {
  if (agent !== undefined) return revision.scopesOf({ ...person, agent });
  const { roles } = revision.settings;
  return new Set(person.roles.flatMap((role) => (Object.hasOwn(roles, role) ? (roles[role]?.scopes ?? []) : [])));
}

/** Why this person may not decide the approval. Both the terms that it opened under and today's must be met. */
export function objectionToApprover(revision: Revision, approval: Approval, approver: Approver): string | undefined {
  if (approver.agent !== undefined && !revision.agents.has(approver.agent))
    return `The tenant has no agent "${approver.agent}".`;
  const tool = revision.findTool(approval.tool);
  const held = scopesOfApprover(revision, approver);
  const isRequester = approver.user === approval.user;
  for (const { by, scope } of [approval, ...(tool ? [termsOf(tool, approval.rule, approval.user)] : [])]) {
    if (by === 'other' && isRequester) return 'Another person than the requester must decide this.';
    if (by === 'requester' && !isRequester) return 'Only the user that the call was made for can confirm it.';
    if (by === 'requester' && approver.agent === approval.agent)
      return 'The user must confirm this with a token that was not issued to the requesting agent.';
    if (scope !== undefined && !held.has(scope)) return `Deciding this needs the scope ${scope}.`;
  }
  return undefined;
}

/** Only the caller's own arguments are echoed: it never sees the injected ones. */
export const noticeOf = ({ reason, by, expiresAt }: Hold, args: JsonObject): ApprovalNotice => ({
  reason,
  by,
  expires_at: isoTime(expiresAt),
  arguments: by === 'requester' ? args : undefined,
});
