import { type Caller, digest } from '@reach/contracts';
import type { Vector } from '@reach/search';

/** A `fact` was given to `reach.remember`. The others are units, written from what happened in a session. */
export type Kind = 'fact' | 'instruction' | 'write' | 'turn' | 'read';

export interface Content {
  text: string;
  entity?: string;
  agent: string;
  session?: string;
  /** A unit is shown only to callers who could have made its call. */
  scopes?: string[];
}

export interface Memory extends Content {
  id: string;
  kind: Kind;
  time: number;
}

export type Wording = Pick<Memory, 'id' | 'text'>;

/** What a statement is about. */
export interface Claim {
  topic: string;
  /** Whether earlier statements on the topic have stopped being true, rather than being added to. */
  corrects: boolean;
  /** A fact holds across sessions, so correcting it takes the old one out of all their summaries. */
  isFact?: boolean;
}

export interface NewMemory extends Memory {
  claim?: Claim;
  replaces?: string;
  embedding?: Embedding;
}

export interface Embedding {
  model: string;
  vector: Vector;
}

/** Memories are a user's, or the agent's when it acts for none. Every query starts from this id. */
export const ownerOf = ({ tenant, agent, user }: Pick<Caller, 'tenant' | 'user'> & { agent?: string }): string =>
  user === undefined ? digest('agent', tenant, agent) : digest('user', tenant, user);
