import { type AuditRecord, bareError, type DecidedCall, ERASED, parseStored, stringifyJson } from '@reach/contracts';

// Each of these names what it keeps, so that a field added later is erased unless someone decides otherwise.

const bareApproval = (approval: AuditRecord['approval']) =>
  approval && {
    id: approval.id,
    state: approval.state,
    reason: ERASED,
    requested_at: approval.requested_at,
    decided_at: approval.decided_at,
    decided_by: approval.decided_by,
  };

export function eraseCall(text: string): string {
  const call = parseStored<DecidedCall>(text);
  const { id, caller, origin, session, fingerprint, tool, idempotencyKey, revision, deadline } = call;
  const kept = { id, caller, origin, session, fingerprint, tool, idempotencyKey, revision, deadline };
  const decision =
    'grant' in call
      ? { grant: { rule: call.grant.rule, injected: {}, masks: call.grant.masks } }
      : { refusal: { status: call.refusal.status, rule: call.refusal.rule, error: bareError(call.refusal.error) } };
  return stringifyJson({
    ...kept,
    arguments: {},
    approval: bareApproval(call.approval),
    ...decision,
  } satisfies DecidedCall);
}

export function eraseRecord(text: string): string {
  const { kind, time, agent, user, status, request_id, parent_id, session, tool, resource, rule, trace_id, ...rest } =
    parseStored<AuditRecord>(text);
  const kept = { kind, time, agent, user, status, request_id, parent_id, session, tool, resource, rule, trace_id };
  const error = rest.error && { type: rest.error.type, message: ERASED };
  return stringifyJson({ ...kept, error, approval: bareApproval(rest.approval) } satisfies AuditRecord);
}
