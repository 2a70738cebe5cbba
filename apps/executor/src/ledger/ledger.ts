import { Injectable } from '@nestjs/common';
import {
  type AcceptedRequest,
  type AnswerEvent,
  type Caller,
  type DecidedCall,
  type HeldCall,
  parseStored,
  reachError,
  requestKey,
  type Status,
  stringifyJson,
} from '@reach/contracts';
import { Lifecycle } from '@reach/runtime';
import { randomBytes } from 'node:crypto';
import { endsUnseen, keepsKey } from '../writes/key.rules.ts';
import type { LedgerRow, Report, Task } from './ledger-row.ts';
import { describeCall, type Ending, type Entry, isConclusive, meetRow, type Plan, planEnding } from './ledger.rules.ts';
import { LedgerStore } from './ledger.store.ts';

/** What the ledger holds for a request. Nothing else is ever published. */
export interface Stored {
  event: string;
  /** Absent while the event is progress. */
  status?: Status;
  /** Present if the row waits to hear that the event was published. */
  outbox?: { epoch: string; thenDueInMs?: number };
  /** The call as the row has it, if this process wrote the row. Another copy may have been decided otherwise. */
  call?: DecidedCall;
  /** What `event` holds, if this process wrote it. */
  result?: AnswerEvent;
  isStrike?: boolean;
}

/** The request awaits approval. */
export interface Held {
  heldEpoch: string;
}

export type Standing = Stored | Held | 'conflict';

const PROCESS = randomBytes(9).toString('base64url');
let epochs = 0;

export const newEpoch = (): string => `${PROCESS}${(epochs++).toString(36)}`;

/** Pauses for something that another process will end: short at first, and jittered so that replicas take turns. */
export const pollPauseMs = (waitedMs: number): number => Math.min(200, 4 + waitedMs / 8) * (0.5 + Math.random());

const CANCELLED: Ending = {
  outcome: { status: 'cancelled', error: reachError('cancelled', 'The caller withdrew the request.') },
  attempts: [],
};

const storedBy = ({ call }: Entry, { step, result, thenDueInMs }: Plan, epoch: string): Stored => ({
  call,
  result,
  isStrike: step.strike !== undefined,
  event: step.event,
  status: step.status,
  outbox: step.published ? undefined : { epoch, thenDueInMs },
});

/** One row per request, and whoever writes it first decides. Each method returns what stands, whoever wrote it. */
@Injectable()
export class Ledger {
  constructor(
    private readonly store: LedgerStore,
    private readonly lifecycle: Lifecycle,
  ) {}

  /** For a call that needed no claim: a refusal, a read or a replay. */
  async enter(entry: Entry, ending: Ending): Promise<Standing> {
    const plan = planEnding(entry, ending, Date.now());
    for (;;) {
      const epoch = newEpoch();
      if (await this.store.insert({ ...describeCall(entry), ...plan.step, epoch })) return storedBy(entry, plan, epoch);
      const standing = await this.meet(entry);
      if (standing) return standing;
    }
  }

  /** For the holder of an open row. If the row was taken over, what this holder knows is passed on. */
  async advance(entry: Entry, fromEpoch: string, ending: Ending): Promise<Standing> {
    const plan = planEnding(entry, ending, Date.now());
    const epoch = newEpoch();
    const unseen = endsUnseen(entry.call, Date.now());
    if (await this.store.change({ ...plan.step, epoch, fromEpoch, keepsKey: keepsKey(plan.step.status), unseen }))
      return storedBy(entry, plan, epoch);
    const { outcome } = ending;
    if (outcome && entry.tool && isConclusive(entry.tool, outcome))
      await this.report(plan.step.id, { by: 'late_answer', outcome });
    return (await this.meet(entry)) ?? 'conflict';
  }

  /** What stands under this request's id, after waiting for any claim on it to end. Nothing if the id is free. */
  async meet(entry: Entry): Promise<Standing | undefined> {
    for (const since = performance.now(); ;) {
      const row = await this.store.find(requestKey(entry.call));
      if (!row) return undefined;
      switch (meetRow(entry.call, row)) {
        case 'answer':
          return { event: row.event ?? '', status: row.status ?? undefined };
        case 'held':
          return { heldEpoch: row.epoch };
        case 'conflict':
          return 'conflict';
        case 'wait':
          await this.lifecycle.sleep(pollPauseMs(performance.now() - since));
          break;
        case 'evict':
          await this.store.replaceWithdrawal(row);
          break;
        case 'cancel': {
          const plan = planEnding(entry, CANCELLED, Date.now());
          const epoch = newEpoch();
          if (await this.store.replaceWithdrawal(row, { ...describeCall(entry), ...plan.step, epoch }))
            return storedBy(entry, plan, epoch);
        }
      }
    }
  }

  /** Takes a request's row before the request does, if it can. Returns the row as it then is. */
  async withdraw(caller: Caller, id: string): Promise<LedgerRow | undefined> {
    const key = requestKey({ caller, id });
    await this.store.insert({ id: key, caller, isWrite: false, state: 'withdrawn', epoch: newEpoch() });
    return this.store.find(key);
  }

  /** Takes an id for an ask or a flow, so that no call can have it. */
  async reserve(request: AcceptedRequest): Promise<'reserved' | 'withdrawn' | 'answered' | 'conflict'> {
    const { caller, fingerprint } = request;
    const id = requestKey(request);
    // As a write, so that it is kept for as long as any of its steps.
    while (!(await this.store.insert({ id, caller, fingerprint, isWrite: true, state: 'run', epoch: newEpoch() }))) {
      const row = await this.store.find(id);
      if (row?.state === 'withdrawn') {
        if ((row.user ?? undefined) === caller.user) return 'withdrawn';
        await this.store.replaceWithdrawal(row);
      } else if (row)
        return row.fingerprint !== fingerprint ? 'conflict' : row.state === 'run' ? 'reserved' : 'answered';
    }
    return 'reserved';
  }

  /** The call that a row was written for. Nothing once it is erased. */
  async callOf(id: string): Promise<DecidedCall | undefined> {
    const text = (await this.store.callOf(id))?.call;
    return text ? parseStored(text) : undefined;
  }

  async heldCall(id: string): Promise<HeldCall | undefined> {
    const call = await this.callOf(id);
    return call && 'hold' in call ? (call as HeldCall) : undefined;
  }

  /** Whether its caller lacks the result, which is also that of the call that it joined. */
  async setUnseen(id: string, unseen: boolean): Promise<void> {
    const text = (await this.store.callOf(id))?.task;
    const task = text ? parseStored<Task>(text) : undefined;
    await this.store.setUnseen(task && 'joins' in task ? task.joins : id, unseen);
  }

  report(id: string, report: Report): Promise<void> {
    return this.store.report(id, stringifyJson(report));
  }
}
