import { Injectable } from '@nestjs/common';
import { Bus } from '@reach/bus';
import type { Revision } from '@reach/catalog';
import { idConflict, requestKey, ReserveId } from '@reach/contracts';
import { Signals } from '@reach/counters';
import { Lifecycle, Slots } from '@reach/runtime';
import { Results } from '@reach/service';
import { RequestStates } from '@reach/status';
import type { Trace } from '@reach/telemetry';
import { Admission } from '../asks/admission.ts';
import { RunStore } from './run.store.ts';
import { deadlineOf, type Input, type Run, type RunRequest } from './run.ts';
import { Runner } from './runner.ts';

/** Gives an ask or a flow its id and its row. */
@Injectable()
export class RunStarter {
  private readonly slots = new Map<string, Slots>();

  constructor(
    private readonly bus: Bus,
    private readonly admission: Admission,
    private readonly store: RunStore,
    private readonly runner: Runner,
    private readonly states: RequestStates,
    private readonly results: Results,
    private readonly signals: Signals,
    private readonly lifecycle: Lifecycle,
  ) {}

  /** Resolves once the first steps are sent, so a tenant's backlog of runs stays in its own topic. */
  async start(request: RunRequest, revision: Revision, trace: Trace): Promise<void> {
    // A step's own run holds a place already, and might hold the last.
    if (request.origin.parent) return this.begin(request, revision, trace);
    const size = revision.settings.quotas.in_flight;
    const slots = Object.assign(
      this.slots.getOrInsertComputed(revision.tenant, () => new Slots(size, this.lifecycle)),
      { size },
    );
    // One that is late goes on, to be refused where deadlines are judged.
    const place = await slots.take(deadlineOf(request, revision), Infinity, request.origin.via);
    try {
      await this.begin(request, revision, trace);
    } finally {
      if (typeof place === 'function') place();
    }
  }

  private async begin(request: RunRequest, revision: Revision, trace: Trace): Promise<void> {
    const { id, caller, origin, fingerprint } = request;
    const error = request.text === undefined ? undefined : await this.admission.admit(request, revision, trace);
    const reservation = await this.lifecycle.persist(() =>
      this.bus.ask(ReserveId, { id, caller, origin, fingerprint }, trace),
    );
    if (reservation === 'conflict') return this.reportConflict(request, trace);
    if (reservation === 'answered') return this.answerCopy(request, trace);

    const run: Run = { request, status: 'running', steps: [], rounds: [] };
    const start: Input = error ? { kind: 'refused', error } : { kind: 'start' };
    const chores = await this.runner.commit(run, 1, reservation === 'withdrawn' ? { kind: 'cancel' } : start);
    if (typeof chores === 'object') return this.runner.carryOut(chores, trace);
    const earlier = await this.store.find(requestKey(request));
    return earlier?.fingerprint === fingerprint ? this.answerCopy(request, trace) : this.reportConflict(request, trace);
  }

  private async answerCopy(request: RunRequest, trace: Trace): Promise<void> {
    this.signals.wake(request);
    const state = await this.lifecycle.persist(() => this.states.find(requestKey(request)));
    if (state?.event) await this.results.publish(request, state.event, trace);
  }

  private async reportConflict(request: RunRequest, trace: Trace): Promise<void> {
    this.signals.wake(request);
    if (request.origin.via !== 'kafka') return;
    const { tenant, agent } = request.caller;
    const { reason, message } = idConflict(request.id);
    await this.bus.deadLetter(
      this.bus.topics.deadLetters(tenant),
      { reason, message, request_id: request.id, agent },
      trace,
    );
  }
}
