import type { Caller } from '@reach/contracts';
import { Batcher } from '@reach/runtime';
import { type Database, textArray } from '@reach/database';

export interface RequestState {
  user: string | null;
  fingerprint: string;
  /** Whether `event` is the terminal result. */
  settled: boolean;
  /** The result or the progress. Null while a call is simply running. */
  event: string | null;
  resolution: string | null;
}

/** Each service that holds requests publishes a view of this shape. A later stage's word outranks an earlier one's. */
const VIEWS = [
  'gateway.request_states',
  'executor.request_states',
  'permission.request_states',
  'router.request_states',
];

const FIND = {
  name: 'find request states',
  text: `${VIEWS.map(
    (view, stage) =>
      `SELECT ${stage} AS stage, id, "user", fingerprint, settled, event, resolution FROM ${view} WHERE id = ANY ($1::text[])`,
  ).join(' UNION ALL ')} ORDER BY stage`,
};

/** Where a request has got to, whichever service holds it. */
export class RequestStates {
  private readonly batcher = new Batcher<string, RequestState | undefined>(async (keys) => {
    const rows = await this.database.query<RequestState & { id: string }>(FIND, [textArray(keys)]);
    const latest = new Map(rows.map((row) => [row.id, row]));
    return keys.map((key) => latest.get(key));
  });

  constructor(private readonly database: Database) {}

  /** By `requestKey`. The key names no user, so check `user` before showing anything. */
  find(key: string): Promise<RequestState | undefined> {
    return this.batcher.add(key);
  }
}

/** A request belongs to the user who made it, or to the agent alone if it named none. */
export const isOwnState = <State extends { user: string | null }>(
  state: State | undefined,
  caller: Caller,
): state is State => state !== undefined && (state.user ?? undefined) === caller.user;
