import { Injectable } from '@nestjs/common';
import { Bus } from '@reach/bus';
import { type DecidedCall, idConflict, requestKey } from '@reach/contracts';
import { Signals } from '@reach/counters';
import { Lifecycle } from '@reach/runtime';
import { Results } from '@reach/service';
import { log, type Trace } from '@reach/telemetry';
import type { Entry } from '../ledger/ledger.rules.ts';
import { LedgerStore } from '../ledger/ledger.store.ts';
import type { Standing } from '../ledger/ledger.ts';

/** Gets what the ledger holds to those who wait for it. */
@Injectable()
export class Publisher {
  constructor(
    private readonly bus: Bus,
    private readonly results: Results,
    private readonly signals: Signals,
    private readonly store: LedgerStore,
    private readonly lifecycle: Lifecycle,
  ) {}

  async publish({ call }: Entry, standing: Standing, trace: Trace): Promise<void> {
    if (standing === 'conflict') return this.reportConflict(call, trace);
    const { event, status, outbox } = standing;
    const { tenant, agent } = call.caller;
    this.signals.wake(call, status && { fingerprint: call.fingerprint, event });
    trace.set({ 'reach.status': status ?? 'running' });
    if (status === 'failed' || status === 'unknown') trace.fail(status);
    log.info(
      { tenant, agent, request_id: call.id, tool: call.tool, status: status ?? 'running', trace_id: trace.id },
      'call',
    );

    if (status) await this.results.announce({ request: call, kind: 'result', status, event }, trace);
    else await this.results.publish(call, event, trace);
    if (outbox)
      this.lifecycle.spawn(
        'marking as published',
        this.store.postpone(requestKey(call), outbox.epoch, outbox.thenDueInMs),
      );
  }

  private async reportConflict(call: DecidedCall, trace: Trace): Promise<void> {
    // The gateway sees the other fingerprint when it looks, and answers 409.
    this.signals.wake(call);
    if (call.origin.via !== 'kafka') return;
    const { reason, message } = idConflict(call.id);
    const letter = { reason, message, request_id: call.id, agent: call.caller.agent };
    await this.bus.deadLetter(this.bus.topics.deadLetters(call.caller.tenant), letter, trace);
  }
}
