import { Injectable } from '@nestjs/common';
import { Bus } from '@reach/bus';
import { Catalog, noticeOf, redact } from '@reach/catalog';
import {
  type Approval,
  ApprovalClosed,
  ApprovalOpened,
  type HeldCall,
  type JsonObject,
  RecordAudit,
  StepWaits,
} from '@reach/contracts';
import { Signals } from '@reach/counters';
import { Results } from '@reach/service';
import type { Trace } from '@reach/telemetry';
import { auditRecordFor } from './approval.rules.ts';

/** Tells the requester, the audit and the approvers' channels how an approval stands. */
@Injectable()
export class ApprovalNews {
  constructor(
    private readonly bus: Bus,
    private readonly catalog: Catalog,
    private readonly results: Results,
    private readonly signals: Signals,
  ) {}

  async opened(call: HeldCall, approval: Approval, progress: string, trace: Trace): Promise<void> {
    const { hold, origin } = call;
    this.signals.wake(call);
    const step = { request: call, approvalId: hold.id, approval: noticeOf(hold, call.arguments) };
    await Promise.all([
      this.results.publish(call, progress, trace),
      origin.parent?.service === 'router' && this.bus.send(StepWaits, step, trace, call.session ?? origin.parent.id),
      this.changed(call, approval, trace),
    ]);
  }

  async changed(call: HeldCall, approval: Approval, trace: Trace): Promise<void> {
    const { tenant } = call.caller;
    const { approval_id: id, state } = approval;
    const record = auditRecordFor(approval, call.revision);
    await this.bus.send(RecordAudit, { id: `${id}/${state}`, tenant, record }, trace, id);

    const revision = await this.catalog.of(call);
    const { people, groups } = revision.definition.channels;
    if (!Object.keys(people).length && !Object.keys(groups).length) return;
    const shown = { ...approval, arguments: redact(revision.findTool(call.tool), approval.arguments) as JsonObject };
    const news = { tenant, revision: call.revision, approval: shown };
    await this.bus.send(state === 'pending' ? ApprovalOpened : ApprovalClosed, news, trace, id);
  }
}
