import {
  type Allowed,
  fullArguments,
  judge,
  type Reason,
  resourceOf,
  type Revision,
  termsOf,
  type Tool,
  undecided,
} from '@reach/catalog';
import {
  type Approval,
  type AuditRecord,
  deadlineExceeded,
  digest,
  durationMs,
  type GrantedCall,
  type HeldCall,
  type Hold,
  isoTime,
  reachError,
  type ReachError,
  refuse,
  type RefusedCall,
  type RoutedCall,
  subjectOf,
  toolAccess,
  toolRouting,
} from '@reach/contracts';

const EXPIRES = '1h';

/** These are judged anew on release, or don't bear on what runs. What is injected is compared by its values. */
const UNBOUND_FIELDS = new Set([...Object.keys(toolAccess), ...Object.keys(toolRouting)]);

export function holdFor(tool: Tool, call: GrantedCall, { rule, reason }: Reason, id: string, now: number): Hold {
  const lastsMs = durationMs(tool.manifest.approval?.expires ?? tool.revision.settings.approval.expires ?? EXPIRES);
  const expiresAt = Math.min(now + lastsMs, call.callerDeadline ?? Infinity);
  return { id, rule, reason, ...termsOf(tool, rule, call.caller.user), since: now, expiresAt };
}

/** All that decides what the backend is sent. */
export const bindingOf = (tool: Tool, call: GrantedCall): string =>
  digest(
    fullArguments(call),
    Object.fromEntries(Object.entries(tool.manifest).filter(([field]) => !UNBOUND_FIELDS.has(field))),
    tool.backend,
  );

export function describe(tool: Tool, call: HeldCall): Approval {
  const { id, rule, reason, by, scope, since, expiresAt } = call.hold;
  return {
    approval_id: id,
    state: 'pending',
    ...subjectOf(call),
    tool: tool.name,
    description: tool.manifest.description,
    risk: tool.risk,
    arguments: fullArguments(call),
    resource: resourceOf(tool, call),
    rule,
    reason,
    by,
    scope,
    requested_at: isoTime(since),
    expires_at: isoTime(expiresAt),
  };
}

function markOf(approval: Approval): AuditRecord['approval'] {
  const { approval_id: id, state, reason, requested_at, decided_at, decided_by, note } = approval;
  return { id, state, reason, requested_at, decided_at, decided_by, note };
}

/** Without the arguments, which the call's own record has. */
export function auditRecordFor(approval: Approval, revision: string): AuditRecord {
  const { agent, user, state: status, request_id, session, tool, resource, rule, trace_id } = approval;
  const time = approval.decided_at ?? approval.requested_at;
  const about = { agent, user, status, request_id, session, tool, resource, rule, revision, trace_id };
  return { kind: 'approval', time, ...about, approval: markOf(approval) };
}

/** A call whose approval has closed. It has its full time again, counted from the decision. */
export function afterApproval(held: HeldCall, approval: Approval, revision: Revision | undefined): RoutedCall {
  const deadline = Date.parse(approval.decided_at ?? '') + (revision?.settings.deadline_ms ?? 0);
  return { ...undecided(held), approval: markOf(approval), deadline: held.callerDeadline ?? deadline };
}

function errorFor({ state, note, expires_at }: Approval, { callerDeadline = Infinity }: RoutedCall): ReachError {
  if (state === 'cancelled') return reachError('cancelled', 'The caller withdrew the request.');
  if (state === 'denied') return reachError('approval_denied', `A person denied the call${note ? `: ${note}` : '.'}`);
  return callerDeadline <= Date.parse(expires_at)
    ? deadlineExceeded()
    : reachError('approval_expired', 'Nobody approved the call in time. Nothing was sent.');
}

/** Today's verdict on a call whose approval has closed. One that was approved is not made to wait again. */
export function release(
  call: RoutedCall,
  approval: Approval,
  binding: string,
  tool: Tool | undefined,
): Allowed | RefusedCall {
  const { state, rule } = approval;
  if (state !== 'approved') {
    const status = state === 'cancelled' ? state : 'rejected';
    return { ...call, refusal: { status, error: errorFor(approval, call), rule } };
  }
  const message = `${call.tool} or its backend has changed since the approval was asked for. Nothing was sent.`;
  const outdated = refuse(call, reachError('approval_expired', message), 'approval');
  if (!tool) return outdated;
  const judged = judge(tool, { ...call, revision: tool.revision.id });
  if ('refusal' in judged) return judged;
  if (bindingOf(tool, judged.call) !== binding) return outdated;
  return { ...judged, call: { ...judged.call, grant: { ...judged.call.grant, rule } } };
}
