import type { Feature } from '@reach/service';
import { ApprovalNews } from './approval-news.ts';
import { approvalSchema, ApprovalStore } from './approval.store.ts';
import { ApprovalsHandler } from './approvals.handler.ts';
import { Approvals } from './approvals.ts';

export const approvals: Feature = {
  controllers: [ApprovalsHandler],
  providers: [ApprovalNews, Approvals, ApprovalStore],
  schemas: [approvalSchema],
};
