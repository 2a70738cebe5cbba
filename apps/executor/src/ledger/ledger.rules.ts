import { noticeOf, resourceOf, type Tool } from '@reach/catalog';
import {
  answerEvent,
  type AnswerEvent,
  type DecidedCall,
  encodeAnswer,
  type Hold,
  type JsonObject,
  type Outcome,
  parseStored,
  requestKey,
  type Result,
  stringifyJson,
} from '@reach/contracts';
import { isSafeToResend } from '../backends/retry.rules.ts';
import type { Run } from '../calls/outcome.ts';
import { present } from '../output/output.rules.ts';
import type { LedgerRow, Task } from './ledger-row.ts';
import type { NewRow, Step } from './ledger.store.ts';
import { strikeOf } from './strike.rules.ts';

/** A call, with its tool unless it named none that exists. */
export interface Entry {
  call: DecidedCall;
  tool?: Tool;
  /** Taken up by the poller, so that no redelivery stands behind it. */
  recovered?: boolean;
}

/** How a call leaves the executor's hands: with an outcome, or with a task to follow. */
export type Ending = ((Run & { task?: Task }) | { task: Task; attempts: Run['attempts']; outcome?: undefined }) & {
  /** Of the call that it joins. */
  hold?: Hold;
};

export interface Plan {
  step: Omit<Step, 'epoch'> & { event: string };
  result?: AnswerEvent;
  /** When the row is due again once it is published. */
  thenDueInMs?: number;
}

export const OUTBOX_RETRY_MS = 5000;
const FIRST_LOOK_MS = 500;

/** What a row says of its call, whatever becomes of it. */
export const describeCall = ({ call, tool }: Entry): Omit<NewRow, 'state' | 'epoch'> => ({
  id: requestKey(call),
  caller: call.caller,
  tool: call.tool,
  isWrite: tool?.isWrite ?? false,
  resource: tool && resourceOf(tool, call),
  fingerprint: call.fingerprint,
  call: stringifyJson(call),
  endsHold: call.approval !== undefined,
});

export const presentTo = ({ call, tool }: Entry, outcome: Outcome) =>
  tool && 'grant' in call ? present(tool, outcome, call) : (outcome as Pick<Result, 'status' | 'error' | 'omitted'>);

/** The bytes to store, and what is left to do after publishing them. */
export function planEnding(entry: Entry, { outcome, attempts, task, hold }: Ending, now: number): Plan {
  const { call, tool, recovered } = entry;
  const replayed = task !== undefined && 'joins' in task;
  const common = {
    id: requestKey(call),
    replayed,
    attempts: attempts.length ? stringifyJson(attempts) : undefined,
    task: task && stringifyJson(task),
  };
  if (!outcome) {
    const approval = hold && noticeOf(hold, call.arguments as JsonObject);
    const progress = { status: hold ? 'awaiting_approval' : 'running', approval_id: hold?.id, approval } as const;
    const event = encodeAnswer('reach.progress', call, progress, now);
    return { step: { ...common, state: 'waiting', event, dueInMs: OUTBOX_RETRY_MS }, thenDueInMs: 0 };
  }

  const { status, ...shown } = presentTo(entry, outcome);
  const mayResolve = status === 'unknown' && (replayed || tool?.manifest.reconcile !== undefined);
  const published = call.origin.via === 'kafka' && !recovered && !mayResolve;
  // The whole outcome is kept where someone may be shown more of it: a replay's caller, or one who pages.
  const keepsWhole = shown.omitted?.some(({ reason }) => tool?.isWrite || reason !== 'masked');
  const result = answerEvent('reach.result', call, { status, replayed, ...shown }, now);
  return {
    result,
    step: {
      ...common,
      state: 'settled',
      status,
      strike: replayed || !tool || tool.isBuiltIn ? undefined : strikeOf({ outcome, attempts }),
      event: stringifyJson(result),
      outcome: keepsWhole ? stringifyJson(outcome) : undefined,
      published,
      dueInMs: published ? undefined : OUTBOX_RETRY_MS,
    },
    thenDueInMs: mayResolve ? FIRST_LOOK_MS : undefined,
  };
}

/** A settled row's outcome before masks; if it was `unknown` and is resolved, what it turned out to be. */
export function outcomeOf(row: LedgerRow): Outcome {
  if (row.outcome) return parseStored(row.outcome);
  const { status, output, error } = parseStored<{ data: Result }>(row.event ?? '').data;
  return (status === 'succeeded' ? { status, output } : { status, error }) as Outcome;
}

/** What a request does when the ledger has a row under its id. */
export function meetRow(
  call: DecidedCall,
  row: LedgerRow,
): 'answer' | 'held' | 'wait' | 'conflict' | 'cancel' | 'evict' {
  // Ids are the agent's, so another of its users may have withdrawn this one. That is not their right.
  if (row.state === 'withdrawn') return (row.user ?? undefined) === call.caller.user ? 'cancel' : 'evict';
  if (row.state === 'run' || row.fingerprint !== call.fingerprint) return 'conflict';
  return row.state === 'claimed' ? 'wait' : row.state === 'held' ? 'held' : 'answer';
}

/** Whether one holder's outcome says what became of the call, though others may have sent it too. */
export function isConclusive(tool: Tool, { status }: Outcome): boolean {
  if (status === 'succeeded') return !tool.manifest.long_running;
  return status !== 'unknown' && !isSafeToResend(tool);
}
