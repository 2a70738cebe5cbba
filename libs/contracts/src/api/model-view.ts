import { isObject, type JsonObject } from '../json.ts';
import type { Progress, Resolution, Result } from '../results.ts';

/** How a request stands. */
export type Answer = Result | Progress;

export const isPending = (answer: Answer): answer is Progress =>
  answer.status === 'running' || answer.status === 'awaiting_approval';

const FOLLOW = 'call reach_get_result with this request_id';

const ADVICE: Partial<Record<Answer['status'], string>> = {
  running: `The call was accepted and is still running. Do not send it again. For its result, ${FOLLOW}.`,
  awaiting_approval: `The call waits for a person's approval, and runs by itself once approved. Do not send it again. Tell the user; for its result later, ${FOLLOW}.`,
  unknown: `This write may or may not have happened. Do not send it again. Tell the user; to see whether it has been resolved, ${FOLLOW}.`,
  partial: 'The steps under effects have happened. Do not repeat them.',
};

const NOT_ERRORS = new Set(['succeeded', 'running', 'awaiting_approval', 'needs_input']);

/** What a model is told of a request: how it stands, without the bookkeeping, and what to do next. */
export function modelView(given: Answer): { view: JsonObject; isError: boolean } {
  const isLookUp = given.tool === 'reach.get_result' && given.status === 'succeeded' && given.output && !given.omitted;
  const answer = (isLookUp ? given.output : given) as Result & { resolution?: Resolution };

  const {
    agent: _a,
    user: _u,
    session: _s,
    tool: _t,
    trace_id: _i,
    replayed,
    ...rest
  } = answer.resolution ? { ...answer.resolution, replayed: answer.replayed } : answer;
  const advice = ADVICE[rest.status];
  const view = { ...rest, ...(replayed && { replayed }), ...(advice && { advice }) };
  return { view: view as JsonObject, isError: !NOT_ERRORS.has(rest.status) };
}

/** A copy for a library that can't write bigints, with each replaced. */
export function withBigInts(value: unknown, replace: (digits: string) => unknown): unknown {
  if (typeof value === 'bigint') return replace(`${value}`);
  if (Array.isArray(value)) return value.map((item) => withBigInts(item, replace));
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, withBigInts(child, replace)]));
}
