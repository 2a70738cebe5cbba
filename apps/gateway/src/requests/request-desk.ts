import { Injectable } from '@nestjs/common';
import {
  type Caller,
  eventData,
  idConflict,
  Identifier,
  type Origin,
  parseStored,
  Problem,
  type Progress,
  requestKey,
  stringifyJson,
  subjectOf,
} from '@reach/contracts';
import { isTransient, Lifecycle, Unavailable } from '@reach/runtime';
import { isOwnState, type RequestState, RequestStates } from '@reach/status';
import type { Trace } from '@reach/telemetry';
import { HandOvers } from './hand-overs.ts';
import type { Submission } from './pending.store.ts';
import { Watches } from './watches.ts';

/** A result or a progress, as JSON. */
export interface Reply {
  settled: boolean;
  body: string;
}

export const noSuchRequest = (): Problem => new Problem('not_found', 'You have no request with this id.');

export function checkedId(id: string): string {
  if (!Identifier.safeParse(id).success) throw noSuchRequest();
  return id;
}

const awaitsPerson = ({ event }: RequestState): boolean =>
  event !== null && parseStored<Progress>(eventData(event)).status === 'awaiting_approval';

/** Turns a request and a time to wait into its result or its progress. */
@Injectable()
export class RequestDesk {
  constructor(
    private readonly handOvers: HandOvers,
    private readonly watches: Watches,
    private readonly states: RequestStates,
    private readonly lifecycle: Lifecycle,
  ) {}

  originOf({ traceparent }: Trace, withoutId: boolean): Origin {
    return {
      via: 'http',
      receivedAt: Date.now(),
      traceparent,
      watchers: [this.watches.channel],
      withoutId: withoutId || undefined,
    };
  }

  submit(submission: Submission, waitMs: number, trace: Trace): Promise<Reply> {
    const { request } = submission;
    const key = requestKey(request);
    const until = Date.now() + waitMs;
    return this.watches.during(key, async (watch) => {
      const handOver = this.handOvers.start(submission, trace);
      let failure: Error | undefined;
      handOver.done.catch((error: Error) => {
        if (!isTransient(error)) failure = error;
        watch.hear({ key });
      });
      for (;;) {
        const settled = (await watch.next(until))?.settled;
        if (settled?.fingerprint === request.fingerprint) return { settled: true, body: eventData(settled.event) };
        if (failure) throw failure;

        const isOver = Date.now() >= until || this.lifecycle.stopping;
        let state = await this.states.find(key).catch((error: unknown) => {
          if (isOver || !(error instanceof Unavailable)) throw error;
          return undefined;
        });
        if (!state && isOver) {
          await this.handOvers.store(handOver);
          state = await this.states.find(key);
        }
        if (state && state.fingerprint !== request.fingerprint) throw idConflict(request.id);
        if (state && (state.settled || isOver || awaitsPerson(state))) return replyFor(state, subjectOf(request));
      }
    });
  }

  lookUp(caller: Caller, id: string, waitMs: number): Promise<Reply> {
    const key = requestKey({ caller, id });
    const until = Date.now() + waitMs;
    return this.watches.during(key, async (watch) => {
      for (;;) {
        const state = await this.stateOf(caller, id);
        if (state.settled || Date.now() >= until || this.lifecycle.stopping) {
          return replyFor(state, { request_id: id, agent: caller.agent, user: caller.user });
        }
        await watch.next(until);
      }
    });
  }

  /** Throws `not_found` unless the request is this caller's. */
  async stateOf(caller: Caller, id: string): Promise<RequestState> {
    const key = requestKey({ caller, id });
    const handOver = this.handOvers.find(key);
    let state = await this.states.find(key);
    if (!state && handOver) {
      await this.handOvers.store(handOver);
      state = await this.states.find(key);
    }
    if (!isOwnState(state, caller)) throw noSuchRequest();
    return state;
  }
}

export const replyFor = ({ settled, event }: RequestState, subject: Omit<Progress, 'status' | 'trace_id'>): Reply => ({
  settled,
  body: event === null ? stringifyJson({ ...subject, status: 'running' }) : eventData(event),
});
