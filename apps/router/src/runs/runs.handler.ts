import { Controller } from '@nestjs/common';
import { On } from '@reach/bus';
import { Catalog } from '@reach/catalog';
import {
  CancelRun,
  type Ended,
  endedFor,
  type EventData,
  eventData,
  MayJoinAsk,
  parseStored,
  requestKey,
  type Resolution,
  type RunStatus,
  StepWaits,
} from '@reach/contracts';
import { isOwnState } from '@reach/status';
import type { Trace } from '@reach/telemetry';
import { mayJoin } from '../asks/resend.rules.ts';
import { RunStore } from './run.store.ts';
import { Runner } from './runner.ts';
import { stepResultOf } from './step.rules.ts';

/** What other services tell runs. */
@Controller()
export class RunsHandler {
  constructor(
    private readonly catalog: Catalog,
    private readonly runner: Runner,
    private readonly store: RunStore,
  ) {}

  @On(endedFor('router'))
  async ended({ request, kind, event }: Ended, trace: Trace): Promise<void> {
    const { id: step, origin } = request;

    if (origin.parent?.service !== 'router') return;
    if (kind === 'result')
      return this.runner.tell(origin.parent.id, { kind: 'ended', step, result: stepResultOf(event) }, trace);
    const { status: resolved, by, operator } = parseStored<Resolution>(eventData(event));
    return this.runner.tell(
      origin.parent.id,
      { kind: 'resolved', step, resolution: { status: resolved, by, operator } },
      trace,
    );
  }

  @On(StepWaits)
  async waits({ request, approvalId, approval }: EventData<typeof StepWaits>, trace: Trace): Promise<void> {
    const waiting = { approval_id: approvalId, approval };
    const { parent } = request.origin;
    if (parent) await this.runner.tell(parent.id, { kind: 'waits', step: request.id, waiting }, trace);
  }

  @On(MayJoinAsk)
  async mayJoinAsk(first: EventData<typeof MayJoinAsk>): Promise<boolean> {
    const [row, conversation] = await Promise.all([
      this.store.find(requestKey(first)),
      this.store.conversationOf(first),
    ]);
    return mayJoin(first, row?.run, conversation, await this.catalog.current(first.caller.tenant));
  }

  @On(CancelRun)
  async cancel(request: EventData<typeof CancelRun>, trace: Trace): Promise<RunStatus | undefined> {
    const key = requestKey(request);
    const row = await this.store.find(key);
    if (!isOwnState(row, request.caller)) return undefined;
    return row.settled ? stepResultOf(row.event ?? '').status : this.runner.cancel(key, trace);
  }
}
