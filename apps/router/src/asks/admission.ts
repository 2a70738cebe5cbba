import { Injectable } from '@nestjs/common';
import { Bus } from '@reach/bus';
import { objectionToCaller, type Revision, Switches } from '@reach/catalog';
import { CountAsk, deadlineExceeded, type ReachError } from '@reach/contracts';
import { Lifecycle } from '@reach/runtime';
import type { Trace } from '@reach/telemetry';
import { deadlineOf, type RunRequest } from '../runs/run.ts';

/** Decides whether an ask is taken up at all, before it costs a search or a model's time. */
@Injectable()
export class Admission {
  constructor(
    private readonly bus: Bus,
    private readonly switches: Switches,
    private readonly lifecycle: Lifecycle,
  ) {}

  /** Counts the ask as one call and waits for its turn, or says why it has none. */
  async admit(request: RunRequest, revision: Revision, trace: Trace): Promise<ReachError | undefined> {
    const { id, caller, session, origin, fingerprint } = request;
    const anyTool = revision.tool('reach.get_result');
    const objection = objectionToCaller(anyTool, caller)?.error ?? this.switches.objectionTo(anyTool, caller.agent);
    if (objection?.type === 'forbidden') return objection;
    const deadline = deadlineOf(request, revision);
    if (Date.now() >= deadline) return deadlineExceeded();

    const ask = { id, caller, session, origin, fingerprint, deadline };
    const { refusal, waitMs } = await this.lifecycle.persist(() => this.bus.ask(CountAsk, ask, trace));
    if (waitMs) await this.lifecycle.sleep(waitMs);
    return refusal;
  }
}
