import { FLOW_EXPRESSIONS, type FlowVariables, type Revision, type Tool } from '@reach/catalog';
import {
  AskText,
  type Flow,
  type FlowStep,
  type JsonObject,
  type Omission,
  parseStored,
  reachError,
  type ReachError,
  stringifyJson,
} from '@reach/contracts';
import { oncePer } from '@reach/runtime';
import { fillReply } from '../asks/reply.rules.ts';
import { settle } from '../runs/ending.rules.ts';
import { type Ending, hasFailed, isOpen, type Run, type Step } from '../runs/run.ts';
import { stepId } from '../runs/step.rules.ts';
import { objectionToDelegating } from './delegation.rules.ts';

const compiledStep = oncePer(({ when, ask, arguments: args }: FlowStep) => ({
  when: FLOW_EXPRESSIONS.compile(when ?? 'true'),
  ask: ask === undefined ? undefined : FLOW_EXPRESSIONS.compile(ask),
  arguments: FLOW_EXPRESSIONS.compileAll(args),
}));
const compiledOutput = oncePer((output: Record<string, string>) => FLOW_EXPRESSIONS.compileAll(output));

/** CEL's integers are bigints. This gives the values that a stored copy would have. */
const asJson = (values: JsonObject) => parseStored<JsonObject>(stringifyJson(values));

const causeOf = (error: unknown) => (error as Error).message.split('\n')[0];

function variablesOf({ request, steps }: Run): FlowVariables {
  const ended = steps.filter((step) => !isOpen(step));
  const seen = ({ result }: Step) => {
    const { status = 'skipped', output = null, error = null, reply = null } = result ?? {};
    return { status, output, error, reply };
  };
  return {
    args: request.arguments ?? {},
    caller: { ...request.caller, session: request.session },
    steps: Object.fromEntries(ended.map((step) => [step.name, seen(step)])) as JsonObject,
  };
}

/** A step whose predecessors have all ended: as one to send, skipped, or refused. */
function planStep(run: Run, name: string, declared: FlowStep, revision: Revision, now: number): Step {
  const { agent, after, tool } = declared;
  const step = { name, id: stepId(run.request, name), at: now, agent, tool: tool && revision.tool(tool).name };
  const refused = (error: ReachError): Step => ({ ...step, result: { status: 'rejected', error }, endedAt: now });
  const wasSkipped = (earlier: string) => run.steps.some((other) => other.name === earlier && other.skipped);
  if (after.length && after.every(wasSkipped)) return { ...step, skipped: true };

  const compiled = compiledStep(declared);
  const variables = variablesOf(run);
  try {
    // A condition that can't be evaluated must not skip its step: that step may be a check.
    const holds = compiled.when(variables);
    if (typeof holds !== 'boolean') throw new Error('its condition is neither true nor false');
    if (!holds) return { ...step, skipped: true };
    const objection = agent && objectionToDelegating(revision, run.request.caller, agent);
    if (objection) return refused(objection);
    if (!compiled.ask) return { ...step, arguments: asJson(compiled.arguments(variables)) };
    const text = AskText.safeParse(compiled.ask(variables));
    if (!text.success) throw new Error(`the text of its ask: ${text.error.issues[0]?.message}`);
    return { ...step, text: text.data };
  } catch (error) {
    return refused(reachError('invalid_arguments', `The step could not be worked out: ${causeOf(error)}`));
  }
}

function stoppedAt({ name, result }: Step): Ending {
  const { status = 'failed', question, error } = result ?? {};
  const cause = error ?? reachError('needs_person', `It needs an answer to: ${question}`);
  return {
    // With the run's effects, `settle` makes it partial again.
    status: status === 'needs_input' || status === 'partial' ? 'failed' : status,
    error: { ...cause, message: `The flow stopped at "${name}". ${cause.message}` },
  };
}

function completed(run: Run, tool: Tool, flow: Flow): Ending {
  const variables = variablesOf(run);
  const done = run.steps.filter(({ result }) => result?.status === 'succeeded');
  let output: JsonObject = Object.fromEntries(done.map(({ name, result }) => [name, result?.output ?? null]));
  let omitted: Omission[] = done.flatMap(({ name, result }) =>
    (result?.omitted ?? []).map((omission) => ({ ...omission, path: `/${name}${omission.path}` })),
  );
  if (flow.output) {
    try {
      [output, omitted] = [asJson(compiledOutput(flow.output)(variables)), []];
    } catch (error) {
      const message = `The flow's output could not be worked out: ${causeOf(error)}`;
      if (!tool.isWrite) return { status: 'failed', error: reachError('invalid_output', message) };
      return { status: 'succeeded', omitted: [{ path: '', reason: 'invalid_output', message }] };
    }
  }
  const { args, steps } = variables;
  const reply = fillReply(flow.reply, run.request.language ?? 'en', { args, steps, output });
  return { status: 'succeeded', output, omitted: omitted.length ? omitted : undefined, ...reply };
}

/** Starts every step whose turn has come. After a failure it starts none, and ends once those under way have. */
export function continueFlow(run: Run, revision: Revision, now: number): Run {
  const tool = revision.tool(run.request.tool ?? '');
  const flow = tool.flow as Flow;
  const stops = (step: Step) =>
    hasFailed(step) &&
    (flow.steps[step.name]?.on_failure === 'stop' || ['unknown', 'cancelled'].includes(step.result?.status ?? ''));

  for (let current = run; ;) {
    const stopper = current.steps.find(stops);
    const taken = new Map(current.steps.map((step) => [step.name, step]));
    const isOver = (name: string) => taken.has(name) && !isOpen(taken.get(name) as Step);
    const ready = Object.entries(flow.steps).filter(([name, { after }]) => !taken.has(name) && after.every(isOver));
    if (stopper || !ready.length) {
      if (current.steps.some(isOpen)) return current;
      return settle(current, stopper ? stoppedAt(stopper) : completed(current, tool, flow), revision, now);
    }
    const planned = ready.map(([name, declared]) => planStep(current, name, declared, revision, now));
    const refused = planned.find(stops);
    current = { ...current, steps: [...current.steps, ...(refused ? [refused] : planned)] };
  }
}
