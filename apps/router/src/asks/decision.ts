import type { Revision, Tool } from '@reach/catalog';
import type { Json, JsonObject, LabelledRoute, ReachError, Recollection, TrailRound } from '@reach/contracts';
import type { Found } from '../search/found.ts';
import type { Language } from './phrases.ts';

export interface Call {
  tool: string;
  arguments: JsonObject;
  confidence?: number;
}

/** The ask that began a pending call, so that the user's answer can say whether its route was right. */
export interface Opening {
  id: string;
  text: string;
  routed?: string;
}

/** What the last question was about. */
export type Pending = { opening: Opening } & (
  | { kind: 'choice'; tools: string[] }
  | { kind: 'argument'; call: Call; name: string; values: Json[] }
  /** The steps' ids are fixed when the question is put, so two answers can't make two writes. */
  | { kind: 'confirmation'; calls: Call[]; ids: string[] }
);

export const callsOf = (pending: Pending | undefined): Call[] =>
  pending?.kind === 'argument' ? [pending.call] : pending?.kind === 'confirmation' ? pending.calls : [];

/** The items that an output last listed, for "the first one" to mean. */
export interface Listing {
  /** The tool and the field that held them. */
  source: string;
  items: JsonObject[];
}

/** What one turn of a session leaves for the next. */
export interface Conversation {
  at: number;
  /** The id of that turn's ask, and how its text began. */
  turn: string;
  said: string;
  language: Language;
  /** The latest value of each argument that names something. */
  ids: JsonObject;
  last?: Call;
  listing?: Listing;
  pending?: Pending;
  /** An ask whose write may still be withdrawn. */
  writing?: string;
  asked?: { question: string; times: number };
}

export type Move =
  | { kind: 'call'; calls: Call[]; ids?: string[] }
  | { kind: 'question'; question: string; pending?: Pending }
  | { kind: 'reply'; reply?: string }
  | { kind: 'cancel'; reply: string }
  | { kind: 'refuse'; error: ReachError };

/** What an ask's first decision fixes for its later ones. */
export interface Outlook {
  language: Language;
  /** Whether a model looks at the outputs. */
  byModel: boolean;
  /** All that may be called. It comes from the user's words, so no output can add to it. */
  candidates: string[];
  /** What was recalled, as the model is shown it. */
  context: string;
}

export interface Decision {
  move: Move;
  outlook: Outlook;
  record: Pick<TrailRound, 'by' | 'candidates' | 'exchanges' | 'notices'>;
  /** The conversation as the ask found it. */
  conversation?: Conversation;
  route?: LabelledRoute;
}

/** All that the first decision of an ask goes by. */
export interface Situation {
  /** The ask's id, and a key that no other ask has. */
  id: string;
  key: string;
  text: string;
  language: Language;
  revision: Revision;
  found: Found;
  mayUse: (tool: Tool) => boolean;
  conversation?: Conversation;
  recalled?: Recollection;
}

/** A move, and what the user's answer has shown about a route. */
export interface Response {
  move: Move;
  route?: LabelledRoute;
}
