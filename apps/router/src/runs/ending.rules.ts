import type { Revision } from '@reach/catalog';
import {
  encodeAnswer,
  encodeEvent,
  isoTime,
  KIB,
  reachError,
  requestKey,
  type StepSummary,
  stringifyJson,
  subjectOf,
} from '@reach/contracts';
import { type Ending, isOpen, type Run, type Step } from './run.ts';

const INLINE_BYTES_FOR_MODELS = 16 * KIB;
const MAX_ARGUMENT_BYTES_SHOWN = 4 * KIB;

export const CANCELLED: Ending = {
  status: 'cancelled',
  error: reachError('cancelled', 'The caller withdrew the request.'),
};

const bytesOf = (value: unknown) => Buffer.byteLength(stringifyJson(value ?? null));

function summaryOf({ id, name, agent, tool, arguments: args, result }: Step): StepSummary[] {
  const shown = bytesOf(args) > MAX_ARGUMENT_BYTES_SHOWN ? undefined : args;
  return result ? [{ request_id: id, name, agent, tool, arguments: shown, status: result.status }] : [];
}

/** The writes that succeeded or may have, those of runs within this one included. */
export const effectsOf = ({ steps }: Run, revision: Revision): StepSummary[] =>
  steps.flatMap((step) => {
    if (step.result?.effects) return step.result.effects;
    const mayHaveActed = step.result?.status === 'succeeded' || step.result?.status === 'unknown';
    return mayHaveActed && revision.findTool(step.tool ?? '')?.isWrite ? summaryOf(step) : [];
  });

function withinLimit(ending: Ending, { request: { origin, text } }: Run, revision: Revision): Ending {
  const isForModel = text !== undefined || origin.via === 'mcp' || origin.parent?.readByModel;
  const limit = Math.min(revision.settings.max_inline_bytes, isForModel ? INLINE_BYTES_FOR_MODELS : Infinity);
  const reply =
    ending.reply && bytesOf(ending.reply) > limit
      ? `${ending.reply.slice(0, limit / 4).toWellFormed()}…`
      : ending.reply;
  const bytes = bytesOf(ending.output);
  if (bytes <= limit) return { ...ending, reply };
  const message = `The output has ${bytes} bytes, and this result holds ${limit}. reach.get_result gives each step's.`;
  return { ...ending, reply, output: undefined, omitted: [{ path: '', reason: 'too_large', message }] };
}

/** What has been written outranks the reason for stopping. */
function inViewOf(effects: StepSummary[], ending: Ending, { steps }: Run): Ending {
  const unknown = steps.find(({ result }) => result?.status === 'unknown');
  if (unknown) return { ...ending, status: 'unknown', error: unknown.result?.error };
  if (!effects.length || !ending.error) return ending;
  const { retry_after_ms: _, ...error } = ending.error;
  return { ...ending, status: 'partial', error: { ...error, retryable: false } };
}

export function settle(run: Run, planned: Ending, revision: Revision, now: number): Run {
  const { request, steps, rounds } = run;
  const effects = effectsOf(run, revision);
  const { tool, notices = [], ...ending } = withinLimit(inViewOf(effects, planned, run), run, revision);
  const writes = steps.filter(
    ({ id, result }) => result?.effects?.length || effects.some((one) => one.request_id === id),
  );
  const allNotices = [...rounds.flatMap((round) => round.notices), ...notices];
  // A question needs a session to be answered in, so an ask without one begins one under its own id.
  const session = request.session ?? (ending.status === 'needs_input' ? request.id : undefined);
  const fields = {
    ...ending,
    replayed: writes.length > 0 && writes.every(({ result }) => result?.replayed),
    steps: steps.flatMap(summaryOf),
    effects,
    notices: allNotices.length ? allNotices : undefined,
  };
  const event = encodeAnswer('reach.result', { ...request, session, tool: request.tool ?? tool }, fields, now);
  return { ...run, status: ending.status, event };
}

/** A run that goes on shows the first approval that it waits for. */
export function withProgress(run: Run, before: Run, now: number): Run {
  const waitingOf = ({ steps }: Run) => steps.find((step) => isOpen(step) && step.waiting)?.waiting;
  const waiting = waitingOf(run);
  if (!waiting) return { ...run, status: 'running', event: undefined };
  if (waiting.approval_id === waitingOf(before)?.approval_id) return run;
  const status = 'awaiting_approval';
  const about = `${requestKey(run.request)}/${waiting.approval_id}`;
  return {
    ...run,
    status,
    event: encodeEvent('reach.progress', about, { ...subjectOf(run.request), status, ...waiting }, isoTime(now)),
  };
}

/** An `unknown` run is resolved once each of its unknown steps is. It has failed only if it had no effect at all. */
export function withResolution(run: Run, revision: Revision, now: number): Run {
  const unknown = run.steps.filter(({ result }) => result?.status === 'unknown');
  const last = unknown.at(-1)?.resolved;
  if (!last || run.resolution || unknown.some(({ resolved }) => !resolved)) return run;
  const hadEffect =
    unknown.some(({ resolved }) => resolved?.status === 'succeeded') ||
    effectsOf(run, revision).some(({ status }) => status === 'succeeded');
  const findings = unknown.map(({ name, tool, resolved }) => `${tool ?? name} ${resolved?.status}`).join(', ');
  const note = `${findings}. No step was taken after the result.`;
  const status = hadEffect ? 'succeeded' : 'failed';
  return { ...run, resolution: encodeAnswer('reach.resolution', run.request, { ...last, status, note }, now) };
}
