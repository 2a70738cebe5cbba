import { FOLLOW_UP_EXPRESSIONS, type FollowUpVariables, fullArguments, type Tool } from '@reach/catalog';
import {
  type FollowUp,
  type GrantedCall,
  type Json,
  MINUTE_MS,
  type Outcome,
  reachError,
  SECOND_MS,
} from '@reach/contracts';
import { oncePer } from '@reach/runtime';
import { unknown } from '../calls/outcome.ts';
import { checkOutput } from '../output/output.rules.ts';
import { wireKeyOf } from '../writes/key.rules.ts';

const condition = (source = 'false') => FOLLOW_UP_EXPRESSIONS.compileCondition(source);

const conditionsOf = oncePer(({ manifest: { reconcile, long_running: task } }: Tool) => ({
  reconciled: condition(reconcile?.succeeded),
  succeeded: condition(task?.succeeded),
  failed: condition(task?.failed),
}));

export const argumentsOf = oncePer((followUp: FollowUp) => FOLLOW_UP_EXPRESSIONS.compileAll(followUp.arguments));

export const variablesFor = (call: GrantedCall, started: Json = null, body: Json = null): FollowUpVariables => ({
  args: fullArguments(call),
  caller: { ...call.caller, session: call.session },
  key: wireKeyOf(call),
  started,
  body,
});

/** A read can prove that a write happened. It can't prove that it didn't: the write may still be on its way. */
export const provesSuccess = (tool: Tool, variables: FollowUpVariables): boolean =>
  conditionsOf(tool).reconciled(variables);

/** How a long task ended, going by a poll or a callback; nothing while it runs. */
export function taskOutcome(tool: Tool, variables: FollowUpVariables): Outcome | undefined {
  const { succeeded, failed } = conditionsOf(tool);
  if (succeeded(variables)) return checkOutput(tool, { status: 'succeeded', output: variables.body });
  return failed(variables)
    ? { status: 'failed', error: reachError('backend_error', 'The backend reports that the task failed.') }
    : undefined;
}

export function taskOverdue(tool: Tool, { callerDeadline = Infinity }: GrantedCall, now: number): Outcome {
  const error = reachError(now >= callerDeadline ? 'deadline_exceeded' : 'timeout', 'The task did not end in time.');
  return tool.isWrite ? unknown(error) : { status: 'failed', error };
}

/** Looks come further apart as a row ages. */
export const nextLookMs = (ageMs: number): number => Math.min(Math.max(ageMs / 4, SECOND_MS), 10 * MINUTE_MS);
