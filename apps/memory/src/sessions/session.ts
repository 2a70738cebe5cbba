import { type Caller, digest, type PendingAction, type SessionEntity } from '@reach/contracts';

/** Everything in a session names the unit that it came from, so that it can be forgotten with it. */
interface Sourced {
  source: string;
}

export interface Line extends Sourced {
  text: string;
  tokens: number;
  /** What it counts as once it is folded away: its tool, or "ask". */
  action: string;
  /** Kept in the summary for longer. */
  matters: boolean;
  /** A later line on the same topic replaces it. */
  topic?: string;
}

export interface Instruction {
  text: string;
  topic: string;
}

export interface Session {
  agent: string;
  name: string;
  activeAt: number;
  /** Of every turn, word for word. */
  historyTokens: number;
  /** The units of the latest turns, whose words are in Redis. */
  recent: string[];
  lastAsks: string[];
  lines: Line[];
  /** How often each action has left `lines`. */
  folded: [action: string, count: number][];
  /** Folded lines that the light model has not seen yet, and what it made of the earlier ones. */
  undigested: Line[];
  digest?: string;
  entities: (SessionEntity & Sourced)[];
  instructions: (Instruction & Sourced)[];
  pending: (PendingAction & Sourced & { lapsed?: boolean })[];
}

/** A session belongs to one agent and user, so its name alone finds nothing. */
export const sessionIdOf = ({ tenant, agent, user }: Caller, name: string): string => digest(tenant, agent, user, name);
