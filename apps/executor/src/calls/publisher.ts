import { Injectable } from '@nestjs/common';
import { Bus } from '@reach/bus';
import {
  CallStruck,
  type DecidedCall,
  idConflict,
  OpenApproval,
  parseStored,
  RefundCall,
  requestKey,
} from '@reach/contracts';
import { Signals } from '@reach/counters';
import { Lifecycle } from '@reach/runtime';
import { Results } from '@reach/service';
import { log, type Trace } from '@reach/telemetry';
import { AuditLog } from '../audit/audit-log.ts';
import type { Entry } from '../ledger/ledger.rules.ts';
import { LedgerStore } from '../ledger/ledger.store.ts';
import { type Held, Ledger, type Standing, type Stored } from '../ledger/ledger.ts';

/** Gets what the ledger holds to those who wait for it. */
@Injectable()
export class Publisher {
  constructor(
    private readonly bus: Bus,
    private readonly results: Results,
    private readonly signals: Signals,
    private readonly audit: AuditLog,
    private readonly ledger: Ledger,
    private readonly store: LedgerStore,
    private readonly lifecycle: Lifecycle,
  ) {}

  async publish(entry: Entry, standing: Standing, trace: Trace): Promise<void> {
    const { call } = entry;
    if (standing === 'conflict') return this.reportConflict(entry, trace);
    if ('heldEpoch' in standing) return this.openApproval(call, standing, trace);
    const { event, status, outbox } = standing;
    const { tenant, agent } = call.caller;
    // Before the caller hears, so that a stop-loss is in place for its next call.
    if (standing.isStrike) await this.bus.send(CallStruck, { caller: call.caller, tool: call.tool }, trace);
    this.signals.wake(call, status && { fingerprint: call.fingerprint, event });
    trace.set({ 'reach.status': status ?? 'running' });
    if (status === 'failed' || status === 'unknown') trace.fail(status);
    log.info(
      { tenant, agent, request_id: call.id, tool: call.tool, status: status ?? 'running', trace_id: trace.id },
      'call',
    );

    if (!status) await this.results.publish(call, event, trace);
    else {
      await Promise.all([
        this.results.announce({ request: call, kind: 'result', status, event }, trace),
        this.bus.hasBroker && this.publishAudit(entry, standing, trace),
        call.approval && this.store.wakeJoiners(requestKey(call)),
      ]);
    }
    if (outbox)
      this.lifecycle.spawn(
        'marking as published',
        this.store.postpone(requestKey(call), outbox.epoch, outbox.thenDueInMs),
      );
  }

  /** Writes, refusals and approved calls go to the audit topic. Other reads are only in the ledger. */
  private async publishAudit({ call, tool }: Entry, stored: Stored, trace: Trace): Promise<void> {
    if (!tool?.isWrite && !call.approval && stored.status !== 'rejected' && stored.status !== 'cancelled') return;
    const recorded = stored.call ?? (await this.ledger.callOf(requestKey(call)));
    if (recorded) await this.audit.publishCall(recorded, stored.result ?? parseStored(stored.event), trace);
  }

  /** Permission publishes the progress, once the approval can be decided. */
  private async openApproval(call: DecidedCall, { heldEpoch }: Held, trace: Trace): Promise<void> {
    const key = requestKey(call);
    const held = await this.ledger.heldCall(key);
    trace.set({ 'reach.status': 'awaiting_approval' });
    if (held) await this.bus.send(OpenApproval, held, trace);
    this.signals.wake(call);
    await this.store.postpone(key, heldEpoch);
  }

  private async reportConflict({ call, tool }: Entry, trace: Trace): Promise<void> {
    if (tool?.isWrite && 'grant' in call) await this.bus.send(RefundCall, call, trace);
    // The gateway sees the other fingerprint when it looks, and answers 409.
    this.signals.wake(call);
    if (call.origin.via !== 'kafka') return;
    const { reason, message } = idConflict(call.id);
    const letter = { reason, message, request_id: call.id, agent: call.caller.agent };
    await this.bus.deadLetter(this.bus.topics.deadLetters(call.caller.tenant), letter, trace);
  }
}
