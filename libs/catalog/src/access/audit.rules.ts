import {
  type AnswerEvent,
  type AuditRecord,
  type DecidedCall,
  type HeldCall,
  isoTime,
  KIB,
  type Resolution,
  type Result,
  stringifyJson,
} from '@reach/contracts';
import { fullArguments, resourceOf } from '../resource.rules.ts';
import type { Tool } from '../tool.ts';
import { redact } from './redaction.rules.ts';

const MAX_ARGUMENTS_LENGTH = 64 * KIB;

function argumentsOf(tool: Tool | undefined, call: DecidedCall) {
  const shown = redact(tool, 'grant' in call ? fullArguments(call) : call.arguments);
  const { length } = stringifyJson(shown);
  return length > MAX_ARGUMENTS_LENGTH ? `[left out: ${length} characters]` : shown;
}

function ruleOf(call: DecidedCall | HeldCall): string {
  if ('refusal' in call) return call.refusal.rule ?? call.refusal.error.type;
  return ('hold' in call ? call.hold : call.grant).rule;
}

/** The audit's view of a call and of the result or resolution that the ledger holds for it. It has no output. */
export function auditRecordOf(tool: Tool | undefined, call: DecidedCall, event: AnswerEvent): AuditRecord {
  const { type, time } = event;
  const data = event.data as Result & Resolution;
  const { caller, origin } = call;
  const isResolution = type === 'reach.resolution';
  return {
    kind: isResolution ? 'resolution' : 'call',
    time,
    agent: caller.agent,
    user: caller.user,
    status: data.status,
    request_id: call.id,
    parent_id: origin.parent?.id,
    session: call.session,
    via: origin.via,
    received_at: isoTime(origin.receivedAt),
    tool: call.tool,
    arguments: argumentsOf(tool, call),
    resource: tool && resourceOf(tool, call),
    rule: ruleOf(call),
    revision: call.revision,
    replayed: data.replayed,
    error: data.error && { type: data.error.type, message: data.error.message },
    approval: call.approval,
    details: isResolution ? { by: data.by, operator: data.operator ?? null, note: data.note ?? null } : undefined,
    trace_id: data.trace_id,
  };
}
