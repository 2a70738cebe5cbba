import type { Revision } from '@reach/catalog';
import { continueAsk, takeDecision } from '../asks/ask.rules.ts';
import { continueFlow } from '../flows/flow.rules.ts';
import { CANCELLED, settle, withProgress, withResolution } from './ending.rules.ts';
import { type Input, isOpen, isSettled, needsDecision, type Run, type Step } from './run.ts';

function changeStep(run: Run, id: string, applies: (step: Step) => boolean, change: Partial<Step>): Run | undefined {
  const found = run.steps.find((step) => step.id === id && applies(step));
  return found && { ...run, steps: run.steps.map((step) => (step === found ? { ...step, ...change } : step)) };
}

/** Nothing if the input is a copy, or has come too late to matter. */
function hear(run: Run, input: Input, revision: Revision, now: number): Run | undefined {
  switch (input.kind) {
    case 'start':
      return run;
    case 'refused':
      return settle(run, { status: 'rejected', error: input.error }, revision, now);
    case 'cancel':
      return isSettled(run) || run.cancelled ? undefined : { ...run, cancelled: true };
    case 'ended':
      return changeStep(run, input.step, isOpen, { result: input.result, endedAt: now });
    case 'waits': {
      const isNews = (step: Step) => isOpen(step) && step.waiting?.approval_id !== input.waiting.approval_id;
      return changeStep(run, input.step, isNews, { waiting: input.waiting });
    }
    case 'resolved':
      return changeStep(run, input.step, (step) => !step.resolved, { resolved: input.resolution });
    case 'decided':
      return needsDecision(run) && run.rounds.length === input.round
        ? takeDecision(run, input.decision, revision, now)
        : undefined;
  }
}

function proceed(run: Run, revision: Revision, now: number): Run {
  if (isSettled(run)) return run;
  const next = run.request.text === undefined ? continueFlow(run, revision, now) : continueAsk(run, revision, now);
  if (!run.cancelled) return next;
  // A run that had nothing left to do keeps its ending. Any other takes no further step.
  if (isSettled(next)) return next;
  return run.steps.some(isOpen) ? run : settle(run, CANCELLED, revision, now);
}

/** All that a run does. The same run comes back if the input changes nothing. */
export function advance(run: Run, input: Input, revision: Revision, now: number): Run {
  const heard = hear(run, input, revision, now);
  if (!heard) return run;
  const next = proceed(heard, revision, now);
  return isSettled(next) ? withResolution(next, revision, now) : withProgress(next, run, now);
}
