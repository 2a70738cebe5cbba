import { Controller } from '@nestjs/common';
import { On } from '@reach/bus';
import { Catalog, objectionToApprover } from '@reach/catalog';
import {
  type Approval,
  type ApprovalState,
  CancelApproval,
  DecideApproval,
  type EventData,
  type HeldCall,
  noSuchApproval,
  OpenApproval,
  Problem,
} from '@reach/contracts';
import type { Trace } from '@reach/telemetry';
import { ApprovalNews } from './approval-news.ts';
import { approvalIn, ApprovalStore } from './approval.store.ts';
import { Approvals } from './approvals.ts';

@Controller()
export class ApprovalsHandler {
  constructor(
    private readonly catalog: Catalog,
    private readonly approvals: Approvals,
    private readonly store: ApprovalStore,
    private readonly news: ApprovalNews,
  ) {}

  @On(OpenApproval)
  async open(call: HeldCall, trace: Trace): Promise<void> {
    const row = await this.approvals.open(call);
    if (!row.decision) await this.news.opened(call, approvalIn(row), row.progress, trace);
  }

  /** It may overtake the opening. */
  @On(CancelApproval)
  async cancel(call: HeldCall): Promise<ApprovalState> {
    return (await this.approvals.close(await this.approvals.open(call), { state: 'cancelled' })).approval.state;
  }

  @On(DecideApproval)
  async decide({ id, approver, decision, note }: EventData<typeof DecideApproval>): Promise<Approval> {
    const [row, revision] = await Promise.all([
      this.store.find(approver.tenant, id),
      this.catalog.expect(approver.tenant),
    ]);
    if (!row || !revision) throw noSuchApproval();
    const objection = objectionToApprover(revision, approvalIn(row), approver);
    if (objection) throw new Problem('forbidden', objection);

    const state = decision === 'approve' ? 'approved' : 'denied';
    const { approval, won } = await this.approvals.close(row, { state, decided_by: approver.user, note });
    if (won) return approval;
    const by = approval.decided_by === undefined ? '' : ` by ${approval.decided_by}`;
    throw new Problem('conflict', `The approval is closed: it was ${approval.state}${by}.`);
  }
}
