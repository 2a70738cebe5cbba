import { type Caller, question } from './internal.ts';
import type { Status } from './results.ts';

export const MEMORY_SCOPE = 'reach.memory';

/** An ask or a call, as its caller saw it. */
export interface Turn {
  /** An ask's text, or a call's tool and arguments. */
  said: string;
  /** The reply, question, error or output. */
  answered: string;
  status: Status;
}

/** A value that a call in the session took or returned. */
export interface SessionEntity {
  value: string | number | bigint;
  /** The arguments and output fields that it was seen under, such as order_id. */
  names: string[];
  /** The tools that it was seen with, the latest first. */
  tools: string[];
}

/** A question that waits for its answer, or a write whose outcome is unknown. */
export interface PendingAction {
  requestId: string;
  status: 'needs_input' | 'unknown';
  text: string;
}

export type RecalledMemory = {
  id: string;
  text: string;
  score: number;
  time: string;
  entity?: string;
  superseded_by?: string;
};

/** What is known when an ask begins. Lists are newest first, but for `turns` (in order) and `memories` (best first). */
export interface Recollection {
  turns: Turn[];
  /** What happened before those turns. */
  summary: string;
  entities: SessionEntity[];
  /** Standing instructions, in the user's words. */
  instructions: string[];
  pending: PendingAction[];
  /** From `reach.remember`, the user's other sessions, and what has left this one's summary. */
  memories: RecalledMemory[];
  /** The session had lapsed. Nothing in `pending` may be resumed; the user must restate it. */
  archived: boolean;
  /** The ask's own text is nothing but a standing instruction, so it needs no tool. */
  onlyInstructs: boolean;
  /** The session's previous ask was not recorded in time, so the latest turns are missing from all of this. */
  isBehind: boolean;
}

/** The part of a recollection that a model is shown. */
export type SessionKnowledge = Omit<Recollection, 'onlyInstructs' | 'isBehind'>;

export interface RecallForAsk {
  caller: Caller;
  session?: string;
  text: string;
  /** The id of the session's previous ask. Outcomes travel apart from questions, so memory waits a moment for it. */
  after?: string;
}

export const RecallContext = question<RecallForAsk, Recollection>('memory', 'recall-context');

/** A recollection as a model is shown it. */
export function describeRecollection(known: SessionKnowledge): string {
  const sections = {
    'Instructions, newest first': known.instructions,
    Earlier: known.summary ? [known.summary] : [],
    'Mentioned, newest first': [...Map.groupBy(known.entities, ({ names }) => names[0])].map(
      ([name, alike]) => `${name}: ${alike.map(({ value }) => value).join(', ')}`,
    ),
    [known.archived ? 'Lapsed, for the user to restate' : 'Pending']: known.pending.map(({ text }) => text),
    Remembered: known.memories.map(({ time, text }) => `${time.slice(0, 10)}: ${text}`),
    'Latest turns': known.turns.map(({ said, answered }) => `> ${said}\n${answered}`),
  };
  return Object.entries(sections)
    .flatMap(([title, lines]) => (lines.length ? [`${title}:`, ...lines] : []))
    .join('\n');
}
