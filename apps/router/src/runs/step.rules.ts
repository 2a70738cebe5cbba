import type { Revision } from '@reach/catalog';
import {
  acceptAsk,
  acceptCall,
  type AskRequest,
  type Caller,
  type CallRequest,
  digest,
  eventData,
  type Origin,
  parseStored,
  requestKey,
  type Result,
} from '@reach/contracts';
import type { Run, RunRequest, Step, StepResult } from './run.ts';

/** It derives from the run, so a step that is sent again meets the same row of the ledger. */
export const stepId = (run: Pick<RunRequest, 'caller' | 'id'>, name: string): string =>
  `step-${digest(requestKey(run), name)}`;

export const callerOf = ({ caller }: RunRequest, { agent }: Pick<Step, 'agent'>): Caller =>
  agent ? { ...caller, agent } : caller;

export type StepRequest = AskRequest | (CallRequest & Pick<RunRequest, 'language'>);

/** A step as the request that it is sent as. */
export function requestFor({ request: run, outlook, steps }: Run, step: Step, revision: Revision): StepRequest {
  const { session, callerDeadline, idempotencyKey, tool: flow } = run;
  const caller = callerOf(run, step);
  // An ask was counted as one call, which a flow hands on. Another agent has quotas of its own.
  const isFirst = step.id === steps.find(({ skipped }) => !skipped)?.id;
  const counted = isFirst && !step.agent && (flow === undefined || run.origin.counted);
  const origin: Origin = {
    via: 'service',
    parent: { service: 'router', id: requestKey(run), readByModel: flow === undefined || undefined },
    counted: counted || undefined,
    receivedAt: step.at,
    traceparent: run.origin.traceparent,
    watchers: [],
    withoutId: run.origin.withoutId,
  };
  if (step.tool === undefined) {
    const readsOnly = flow !== undefined && !revision.tool(flow).isWrite;
    return { ...acceptAsk(step.id, { text: step.text ?? '', session }, caller, origin), callerDeadline, readsOnly };
  }
  const key = idempotencyKey === undefined ? undefined : digest(flow, step.name, idempotencyKey);
  const data = { tool: step.tool, arguments: step.arguments, session, idempotency_key: key };
  return { ...acceptCall(step.id, data, caller, origin), callerDeadline, language: outlook?.language ?? run.language };
}

export function stepResultOf(event: string): StepResult {
  const { status, replayed, output, omitted, error, reply, question, effects } = parseStored<Result>(eventData(event));
  return { status, replayed, output, omitted, error, reply, question, effects };
}
