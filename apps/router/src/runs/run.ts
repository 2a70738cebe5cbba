import type { Revision } from '@reach/catalog';
import type {
  AcceptedRequest,
  EndedRun,
  JsonObject,
  Notice,
  Progress,
  ReachError,
  Resolution,
  Result,
  RunStatus,
  TrailRound,
} from '@reach/contracts';
import type { Conversation, Decision, Outlook } from '../asks/decision.ts';
import type { Language } from '../asks/phrases.ts';

/** An ask has `text`; a flow has `tool` and `arguments`. */
export interface RunRequest extends EndedRun {
  arguments?: JsonObject;
  idempotencyKey?: string;
  readsOnly?: boolean;
  /** Of the ask that a flow is a step of. */
  language?: Language;
}

export type StepResult = Pick<Result, 'status' | 'output' | 'omitted' | 'error' | 'reply' | 'question' | 'effects'> & {
  replayed?: boolean;
};

export type Waiting = Pick<Progress, 'approval_id' | 'approval'>;

/** A call, or with `text` an ask, that a run has decided on. It is stored before it is sent. */
export interface Step {
  name: string;
  id: string;
  at: number;
  agent?: string;
  tool?: string;
  arguments?: JsonObject;
  text?: string;
  skipped?: boolean;
  waiting?: Waiting;
  result?: StepResult;
  endedAt?: number;
  /** What an `unknown` turned out to be. */
  resolved?: Pick<Resolution, 'status' | 'by' | 'operator'>;
}

export interface Run {
  request: RunRequest;
  steps: Step[];
  status: RunStatus;
  /** The result, or the progress while a step awaits approval. */
  event?: string;
  resolution?: string;
  cancelled?: boolean;
  /** The rest is an ask's. */
  rounds: TrailRound[];
  outlook?: Outlook;
  conversation?: Conversation;
}

export type Input =
  | { kind: 'start' | 'cancel' }
  | { kind: 'refused'; error: ReachError }
  | { kind: 'ended'; step: string; result: StepResult }
  | { kind: 'waits'; step: string; waiting: Waiting }
  | { kind: 'resolved'; step: string; resolution: Step['resolved'] }
  | { kind: 'decided'; round: number; decision: Decision };

/** How a run would end if none of its steps had had an effect. */
export interface Ending extends Pick<Result, 'status' | 'tool' | 'output' | 'omitted' | 'reply' | 'question'> {
  error?: ReachError;
  notices?: Notice[];
}

export const deadlineOf = ({ callerDeadline, origin }: AcceptedRequest, { settings }: Revision): number =>
  callerDeadline ?? origin.receivedAt + settings.deadline_ms;

export const isSettled = ({ status }: Run): boolean => status !== 'running' && status !== 'awaiting_approval';

export const isOpen = ({ result, skipped }: Step): boolean => !result && !skipped;

export const hasFailed = ({ result }: Step): boolean => result !== undefined && result.status !== 'succeeded';

/** An ask that is neither over nor waiting for a step needs its next decision. */
export const needsDecision = (run: Run): boolean =>
  run.request.text !== undefined && !isSettled(run) && !run.steps.some(isOpen);
