import type { Revision } from '@reach/catalog';
import { isoTime, type RunSummary, type RunTrail, traceIdOf, type TrailStep } from '@reach/contracts';
import type { Run, Step } from '../runs/run.ts';
import { redactRun } from './redaction.rules.ts';

/** The tool that the router put first for an ask. */
export const routedTo = ({ rounds: [first] }: Run): string | undefined =>
  first?.calls[0]?.tool ?? first?.candidates[0]?.tool;

/** It outlasts the trail, so it holds nothing that was said. */
export function summaryOf({ request, rounds, status }: Run): RunSummary {
  const { id, caller, session, tool, origin } = request;
  return {
    request_id: id,
    agent: caller.agent,
    user: caller.user,
    session,
    kind: tool === undefined ? 'ask' : 'flow',
    tool: tool ?? rounds[0]?.calls[0]?.tool,
    status,
    time: isoTime(origin.receivedAt),
  };
}

function describeStep(step: Step, agent: string): TrailStep {
  const { id, name, tool, arguments: args, text, result, skipped, waiting, at, endedAt } = step;
  return {
    request_id: id,
    name,
    agent: step.agent ?? agent,
    tool,
    arguments: args,
    text,
    status: result?.status ?? (skipped ? 'skipped' : waiting ? 'awaiting_approval' : 'running'),
    error: result?.error?.type,
    started: isoTime(at),
    ended: endedAt === undefined ? undefined : isoTime(endedAt),
  };
}

export function trailOf(run: Run, revision: Revision): RunTrail {
  const { request, rounds, steps } = redactRun(run, revision);
  return {
    ...summaryOf(run),
    text: request.text,
    trace_id: traceIdOf(request.origin.traceparent),
    rounds,
    steps: steps.map((step) => describeStep(step, request.caller.agent)),
  };
}
