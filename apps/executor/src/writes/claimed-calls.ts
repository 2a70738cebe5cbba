import { Injectable } from '@nestjs/common';
import { type Tool, undecided } from '@reach/catalog';
import {
  deadlineExceeded,
  type GrantedCall,
  type Outcome,
  reachError,
  type RefusedCall,
  requestKey,
} from '@reach/contracts';
import { Lifecycle, type Release } from '@reach/runtime';
import { log, type Trace } from '@reach/telemetry';
import { Admission } from '../backends/admission.ts';
import type { Job } from '../backends/backend-caller.ts';
import { isSafeToResend } from '../backends/retry.rules.ts';
import { Invoker } from '../calls/invoker.ts';
import { rejected, type Run, unknown } from '../calls/outcome.ts';
import { Ownership } from '../calls/ownership.ts';
import {
  describeCall,
  type Ending,
  type Entry,
  isConclusive,
  OUTBOX_RETRY_MS,
  outcomeOf,
} from '../ledger/ledger.rules.ts';
import { LedgerStore } from '../ledger/ledger.store.ts';
import { Ledger, newEpoch, pollPauseMs, type Standing } from '../ledger/ledger.ts';
import { checkOutput } from '../output/output.rules.ts';
import { type Claim, decideClaim } from './claim.rules.ts';
import { keyOf } from './key.rules.ts';
import { Lease, leaseMsOf } from './lease.ts';
import { ResourceQueues } from './resource-queues.ts';

export interface GrantedEntry extends Entry {
  call: GrantedCall;
  tool: Tool;
}

const KEY_CONFLICT = reachError(
  'idempotency_conflict',
  'The idempotency key was already used with other arguments. Nothing was sent.',
);
const CRASHED = reachError('interrupted', 'The executor stopped before it had recorded the answer.');

/** Writes and long tasks: queue, claim, send, record. */
@Injectable()
export class ClaimedCalls {
  constructor(
    private readonly ledger: Ledger,
    private readonly store: LedgerStore,
    private readonly admission: Admission,
    private readonly invoker: Invoker,
    private readonly ownership: Ownership,
    private readonly queues: ResourceQueues,
    private readonly lifecycle: Lifecycle,
  ) {}

  async run(entry: GrantedEntry, trace: Trace): Promise<Standing> {
    const { call, tool } = entry;
    const arrivedAt = performance.now();
    const request = this.invoker.requestFor(tool, call);
    const objection = this.invoker.objectionTo(request);
    if (objection) return this.ledger.enter(entry, rejected(objection));

    const row = describeCall(entry);
    const key = keyOf(tool, call);
    const lock = tool.isWrite && row.resource !== undefined ? `${call.caller.tenant}/${row.resource}` : undefined;
    const leaveQueue = lock === undefined ? () => {} : await this.queues.take(lock, call.deadline);
    if (!leaveQueue) return this.ledger.enter(entry, rejected(deadlineExceeded()));
    try {
      const refused = call.grant.ifOwner && (await this.ownership.refuseStranger(entry, trace));
      if (refused) return refused;
      for (;;) {
        const place = await this.admission.enter(tool, call.deadline);
        if (typeof place !== 'function') return await this.ledger.enter(entry, rejected(place));
        const epoch = newEpoch();
        const lease = this.leaseOn(entry, epoch, performance.now());
        try {
          const claim = {
            ...row,
            state: 'claimed',
            epoch,
            dueInMs: leaseMsOf(tool),
            key: key?.value,
            keyContent: key?.content,
            lock,
          } as const;
          const next = (await this.store.insert(claim))
            ? 'send'
            : await this.giveWay(entry, { id: row.id, epoch, key, lock, endsHold: row.endsHold }, arrivedAt, place);
          if (next === 'send') return await this.send(entry, epoch, lease, place, { request, trace });
          if (next) return next;
        } finally {
          place();
        }
      }
    } finally {
      leaveQueue();
    }
  }

  /** For a call that may not be sent. Unless its id or key has an answer, it is refused, or else held for approval. */
  async screen(entry: GrantedEntry, refusal: RefusedCall['refusal'] | undefined, trace: Trace): Promise<Standing> {
    const { call, tool } = entry;
    const arrivedAt = performance.now();
    const refused = await this.ownership.refuseStranger(entry, trace);
    if (refused) return refused;

    const row = describeCall(entry);
    const key = keyOf(tool, call);
    const held = {
      ...row,
      state: 'held',
      dueInMs: OUTBOX_RETRY_MS,
      key: key?.value,
      keyContent: key?.content,
    } as const;
    for (;;) {
      const epoch = newEpoch();
      if (!refusal && (await this.store.insert({ ...held, epoch }))) return { heldEpoch: epoch };
      const next = await this.giveWay(entry, { id: row.id, epoch, key }, arrivedAt, () => {});
      if (next) return next === 'send' ? { heldEpoch: epoch } : next;
      if (refusal) return this.ledger.enter({ call: { ...undecided(call), refusal }, tool }, rejected(refusal.error));
    }
  }

  /** For a claim whose lease ran out. Its holder may or may not have sent it. */
  async takeOver(entry: GrantedEntry, epoch: string, trace: Trace): Promise<Standing> {
    const { call, tool } = entry;
    const before: Outcome = tool.isWrite
      ? unknown(CRASHED)
      : { status: 'failed', error: { ...CRASHED, retryable: true } };
    const place = isSafeToResend(tool) && (await this.admission.enter(tool, call.deadline));
    if (typeof place !== 'function') return this.ledger.advance(entry, epoch, { outcome: before, attempts: [] });
    const request = this.invoker.requestFor(tool, call);
    return this.send(entry, epoch, this.leaseOn(entry, epoch), place, { request, trace, before });
  }

  /** After a claim that wasn't inserted. Waits for what is in the way; returns nothing when it is time to claim again. */
  private async giveWay(
    entry: GrantedEntry,
    claim: Claim,
    arrivedAt: number,
    leavePlace: Release,
  ): Promise<Standing | 'send' | undefined> {
    for (;;) {
      const waitedMs = performance.now() - arrivedAt;
      const decision = decideClaim(claim, await this.store.findAny({ ...claim, key: claim.key?.value }), waitedMs);
      if (decision.next !== 'send') leavePlace();
      switch (decision.next) {
        case 'send':
          return 'send';
        case 'claim-again':
          return undefined;
        case 'meet-own-row':
          return this.ledger.meet(entry);
        case 'refuse-key':
          return this.ledger.enter(entry, rejected(KEY_CONFLICT));
        case 'free-key':
          await this.store.freeKey(decision.holder.id);
          return undefined;
        case 'join': {
          const { holder } = decision;
          const hold = holder.state === 'held' ? (await this.ledger.heldCall(holder.id))?.hold : undefined;
          const joined = { task: { joins: holder.id }, attempts: [], hold };
          return this.ledger.enter(
            entry,
            holder.state === 'settled' ? { ...joined, outcome: outcomeOf(holder) } : joined,
          );
        }
        case 'wait':
          if (Date.now() >= entry.call.deadline) return this.ledger.enter(entry, rejected(deadlineExceeded()));
          await this.lifecycle.sleep(pollPauseMs(waitedMs));
      }
    }
  }

  private async send(
    entry: GrantedEntry,
    epoch: string,
    lease: Lease,
    leavePlace: Release,
    { request, trace, before }: Pick<Job, 'request' | 'trace' | 'before'>,
  ): Promise<Standing> {
    const { call } = entry;
    const job = { request, trace, before, deadline: call.deadline, holdLease: () => lease.hold() };
    const run = await this.invoker.run(job, call).finally(leavePlace);
    const standing = await this.ledger.advance(entry, epoch, endingOf(entry, run));
    if (run.outcome.status === 'unknown') this.listenForLateAnswer(entry, run);
    return standing;
  }

  /** No stop waits for it: the result is `unknown` already. */
  private listenForLateAnswer({ call, tool }: GrantedEntry, { late }: Run): void {
    late
      ?.then(async (outcome) => {
        if (!outcome || !isConclusive(tool, outcome)) return;
        await this.ledger.report(requestKey(call), { by: 'late_answer', outcome: checkOutput(tool, outcome) });
      })
      .catch((err: unknown) => log.warn({ err, request_id: call.id }, 'a late answer was not recorded'));
  }

  private leaseOn({ call, tool }: GrantedEntry, epoch: string, askedAt?: number): Lease {
    return new Lease(tool, (leaseMs) => this.store.postpone(requestKey(call), epoch, leaseMs), askedAt);
  }
}

function endingOf({ call, tool }: GrantedEntry, run: Run): Ending {
  const { outcome, attempts } = run;
  const task = tool.manifest.long_running;
  if (!task || outcome.status !== 'succeeded') return run;
  const until = Math.min(Date.now() + task.timeout_ms, call.callerDeadline ?? Infinity);
  return { attempts, task: { started: outcome.output ?? null, until } };
}
