import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { Bus } from '@reach/bus';
import { Catalog } from '@reach/catalog';
import { eventData, idConflict, parseStored, type Progress, reachError, requestKey } from '@reach/contracts';
import { Database, pollDueRows } from '@reach/database';
import { Lifecycle } from '@reach/runtime';
import { type RequestState, RequestStates } from '@reach/status';
import { Trace } from '@reach/telemetry';
import { HeldRuns } from './held-runs.ts';
import { DUE_RUNS, RunStore } from './run.store.ts';
import { type Input, isOpen, isSettled, type Step } from './run.ts';
import { Runner } from './runner.ts';
import { requestFor, stepResultOf } from './step.rules.ts';

/** What a step's state says that its run may have missed. */
function newsOf({ id: step }: Step, fingerprint: string, state: RequestState): Input | undefined {
  if (state.fingerprint !== fingerprint) {
    const error = reachError('idempotency_conflict', idConflict(step).message);
    return { kind: 'ended', step, result: { status: 'rejected', error } };
  }
  if (!state.event) return undefined;
  if (state.settled) return { kind: 'ended', step, result: stepResultOf(state.event) };
  const { approval_id, approval } = parseStored<Progress>(eventData(state.event));
  return approval_id ? { kind: 'waits', step, waiting: { approval_id, approval } } : undefined;
}

/** Takes up the runs that have been quiet for a while, in case a process died with their next move in hand. */
@Injectable()
export class DueRuns implements OnApplicationBootstrap {
  constructor(
    private readonly bus: Bus,
    private readonly catalog: Catalog,
    private readonly database: Database,
    private readonly store: RunStore,
    private readonly runner: Runner,
    private readonly held: HeldRuns,
    private readonly states: RequestStates,
    private readonly lifecycle: Lifecycle,
  ) {}

  async onApplicationBootstrap(): Promise<void> {
    // Without replicas, nobody else can still be working on them.
    if (!this.bus.hasBroker) await this.store.makeAllDue();
    pollDueRows<{ id: string }>(this.database, this.lifecycle, { ...DUE_RUNS, handle: ({ id }) => this.resume(id) });
  }

  private async resume(key: string): Promise<void> {
    if (this.held.has(key)) return;
    const { run, version = 0, published } = (await this.store.find(key)) ?? {};
    if (!run) return;
    const revision = await this.catalog.of(run.request);
    await Trace.start('router.resume', run.request.origin.traceparent).around(async (trace) => {
      const send: Step[] = [];
      for (const step of run.steps.filter(isOpen)) {
        const request = requestFor(run, step, revision);
        const state = await this.states.find(requestKey(request));
        const news = state && newsOf(step, request.fingerprint, state);
        if (news) await this.runner.tell(key, news, trace);
        // An id that is only reserved belongs to a run that was never stored.
        const mayBeLost =
          !state || (!state.event && (step.text !== undefined || revision.findTool(step.tool ?? '')?.flow));
        if (!news && mayBeLost) send.push(step);
      }
      if (run.cancelled) await this.runner.cancel(key, trace);
      await this.runner.carryOut({ run, version, revision, send, publish: !published || isSettled(run) }, trace);
    });
  }
}
