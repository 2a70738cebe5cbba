import { isObject, type JsonObject } from '../json.ts';
import type { Progress, Result } from '../results.ts';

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

/** A look-up with reach.get_result stands for the request that it is about, or for that one's resolution. */
function lookedUp(answer: Answer): Answer {
  const { tool, status, output, omitted = [] } = answer as Result;
  if (tool !== 'reach.get_result' || status !== 'succeeded' || !isObject(output) || !output.status) return answer;
  const found = (isObject(output.resolution) ? output.resolution : output) as Result;
  // A result that only just fitted is cut again on its way through the look-up.
  const cuts = omitted.map((cut) => ({ ...cut, path: cut.path.replace(/^(\/resolution)?\/output/, '') }));
  return lookedUp(cuts.length ? { ...found, omitted: [...cuts, ...(found.omitted ?? [])] } : found);
}

/** What a model is told of a request: how it stands, without the bookkeeping, and what to do next. */
export function modelView(answer: Answer): { view: JsonObject; isError: boolean } {
  const subject = lookedUp(answer) as Result;
  const { agent: _agent, user: _user, session: _session, tool: _tool, trace_id: _trace, replayed, ...rest } = subject;
  const advice = ADVICE[subject.status];
  const view = { ...rest, ...(replayed && { replayed }), ...(advice && { advice }) };
  return { view: view as JsonObject, isError: !NOT_ERRORS.has(subject.status) };
}

/** A copy for a library that can't write bigints, with each replaced. */
export function withBigInts(value: unknown, replace: (digits: string) => unknown): unknown {
  if (typeof value === 'bigint') return replace(`${value}`);
  if (Array.isArray(value)) return value.map((item) => withBigInts(item, replace));
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, withBigInts(child, replace)]));
}
