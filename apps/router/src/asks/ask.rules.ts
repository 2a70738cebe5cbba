import type { Revision } from '@reach/catalog';
import { digest, isObject, isoTime, reachError, type TrailRound } from '@reach/contracts';
import { CANCELLED, settle } from '../runs/ending.rules.ts';
import { type Ending, hasFailed, isOpen, type Run, type Step } from '../runs/run.ts';
import { stepId } from '../runs/step.rules.ts';
import { afterMove, afterSteps } from './conversation.rules.ts';
import { type Call, callsOf, type Conversation, type Decision, type Move } from './decision.ts';
import { PHRASES } from './phrases.ts';
import { hasOwnReply, replyFor } from './reply.rules.ts';

export function roundOf({ move, record }: Decision, now: number): TrailRound {
  return {
    at: isoTime(now),
    ...record,
    decision: move.kind,
    calls: move.kind === 'call' ? move.calls : move.kind === 'question' ? callsOf(move.pending) : [],
    said:
      'question' in move
        ? move.question
        : 'error' in move
          ? move.error.message
          : 'reply' in move
            ? move.reply
            : undefined,
  };
}

/** Why the ask is getting nowhere, if it is. */
function stuckIn({ steps }: Run, move: Move, { asked }: Conversation, revision: Revision): string | undefined {
  const { max_steps: maxSteps, max_repeats: maxRepeats } = revision.settings.asks;
  if (asked && asked.times >= maxRepeats) return `The same question was about to be put ${maxRepeats} times in a row.`;
  if (move.kind !== 'call') return undefined;
  const all = [...steps, ...move.calls].map(({ tool, arguments: args }) => digest(tool, args));
  const repeated = move.calls.find(
    ({ tool, arguments: args }) => all.filter((one) => one === digest(tool, args)).length >= maxRepeats,
  );
  if (repeated) return `The same call of ${repeated.tool} was proposed ${maxRepeats} times.`;
  return all.length > maxSteps ? `The ask needs more than ${maxSteps} steps.` : undefined;
}

/** What the steps come to. One call gives its own output, and several a list of theirs. */
function findingsOf({ steps, outlook }: Run, revision: Revision): Ending {
  const language = outlook?.language ?? 'en';
  const [only] = steps.length === 1 ? steps : [];
  if (only?.tool === 'reach.cancel' && isObject(only.result?.output)) {
    const { cancelled, tooLate } = PHRASES[language];
    return { status: 'succeeded', reply: only.result.output.cancelled ? cancelled : tooLate };
  }
  const replies = steps.map((step) => replyFor(step, revision, language));
  const omitted = steps.flatMap(({ result }, index) =>
    (result?.omitted ?? []).map((omission) => ({
      ...omission,
      path: only ? omission.path : `/${index}${omission.path}`,
    })),
  );
  const { status = 'succeeded', error } = steps.find(hasFailed)?.result ?? {};
  const tools = new Set(steps.map(({ tool }) => tool));
  return {
    status,
    error,
    tool: tools.size === 1 ? steps[0]?.tool : undefined,
    output: steps.length > 1 ? steps.map(({ result }) => result?.output ?? null) : only?.result?.output,
    omitted: omitted.length ? omitted : undefined,
    reply: replies.map(({ reply }) => reply).join('\n') || undefined,
    notices: replies.flatMap(({ notices = [] }) => notices),
  };
}

function end(run: Run, ending: Partial<Ending>, revision: Revision, now: number): Run {
  const conversation = run.conversation && afterSteps(run.conversation, run.steps, revision);
  return settle({ ...run, conversation }, { ...findingsOf(run, revision), ...ending }, revision, now);
}

export function takeDecision(before: Run, decision: Decision, revision: Revision, now: number): Run {
  const { move, outlook } = decision;
  const { request, steps } = before;
  const talk = afterMove(before, decision, revision);
  const stuck = stuckIn(before, move, talk, revision);
  // A delegated ask has nobody to talk to, and without a session only a question has a next turn.
  const goesOn = !request.origin.parent && (request.session !== undefined || move.kind === 'question');
  const conversation = !goesOn ? undefined : stuck ? { ...talk, pending: undefined, asked: undefined } : talk;
  const run = { ...before, outlook, conversation, rounds: [...before.rounds, roundOf(decision, now)] };
  const endWith = (ending: Partial<Ending>) => end(run, ending, revision, now);
  if (stuck)
    return endWith({
      status: 'failed',
      error: reachError('needs_person', stuck),
      reply: PHRASES[outlook.language].handOver,
    });

  switch (move.kind) {
    case 'call': {
      const stepFor = ({ tool, arguments: args }: Call, index: number): Step => {
        const name = `${steps.length + index + 1}`;
        return { name, id: move.ids?.[index] ?? stepId(request, name), at: now, tool, arguments: args };
      };
      return { ...run, steps: [...steps, ...move.calls.map(stepFor)] };
    }
    case 'question':
      return endWith({ status: 'needs_input', question: move.question, reply: move.question });
    case 'reply':
      return endWith(
        move.reply && !(steps.length && steps.every((step) => hasOwnReply(step, revision)))
          ? { reply: move.reply }
          : {},
      );
    case 'cancel':
      return endWith({ ...CANCELLED, reply: move.reply });
    case 'refuse':
      return endWith({ status: 'rejected', error: move.error });
  }
}

/** Ends an ask whose steps have, unless a model is to look at what they gave. */
export function continueAsk(run: Run, revision: Revision, now: number): Run {
  const { steps, outlook, cancelled } = run;
  if (!steps.length || steps.some(isOpen)) return run;
  const modelHasWork =
    outlook?.byModel && (outlook.candidates.length > 0 || !steps.every((step) => hasOwnReply(step, revision)));
  return modelHasWork && !cancelled && !steps.some(hasFailed) ? run : end(run, {}, revision, now);
}
