import type { Json, Outcome, Resolution, Status } from '@reach/contracts';

/**
 * - `held`: it awaits approval, and keeps its id and key meanwhile. `due_at` is set until permission has been told.
 * - `claimed`: an executor may be sending it. `due_at` is the end of its lease.
 * - `waiting`: a long task runs, or the call has joined one. `due_at` is the next look at it.
 * - `settled`: `event` is the result, for good. `due_at` is set while something is left to publish or to find out.
 * - `run`: an ask or a flow has this id. The router keeps its state.
 * - `withdrawn`: its caller cancelled it before it came here.
 */
export type State = 'held' | 'claimed' | 'waiting' | 'settled' | 'run' | 'withdrawn';

/** News of a call that comes outside its own attempts. The first is kept. */
export interface Report extends Pick<Resolution, 'by' | 'operator' | 'note'> {
  outcome: Outcome;
}

/** What a row that is waiting, or `unknown`, still follows. */
export type Task = { started: Json; until: number } | { joins: string };

/** A row as the rules see it. Texts that hold JSON are parsed only where they are needed. */
export interface LedgerRow {
  id: string;
  user: string | null;
  fingerprint: string | null;
  state: State;
  /** Changes with every holder and every step. Each update is a compare-and-set on it. */
  epoch: string;
  status: Status | null;
  resolvedStatus: 'succeeded' | 'failed' | null;
  key: string | null;
  keyContent: string | null;
  /** Its caller was told only that it was pending, and has not fetched the result since. */
  unseen: boolean;
  lock: string | null;
  /** On the database's clock. */
  settledAgoMs: number | null;
  /** Whether another write to its resource has succeeded since. */
  superseded: boolean;
  event: string | null;
  outcome: string | null;
}

/** A row that the poller has taken. */
export interface DueRow extends Pick<LedgerRow, 'id' | 'state' | 'epoch' | 'status' | 'event'> {
  call: string;
  task: string | null;
  report: string | null;
  resolution: string | null;
  published: boolean;
  ageMs: number;
}
