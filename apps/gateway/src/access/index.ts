import type { Feature } from '@reach/service';
import { ApprovalListStore } from './approval-list.store.ts';
import { ApprovalsController } from './approvals.controller.ts';
import { AuditReader } from './audit-reader.ts';
import { AuditController } from './audit.controller.ts';
import { AuditStore } from './audit.store.ts';
import { MeController, SignInController } from './me.controller.ts';
import { PolicyReplay } from './policy-replay.ts';
import { RevocationsController } from './revocations.controller.ts';
import { StopsController } from './stops.controller.ts';

export const access: Feature = {
  controllers: [
    ApprovalsController,
    AuditController,
    MeController,
    RevocationsController,
    SignInController,
    StopsController,
  ],
  providers: [ApprovalListStore, AuditReader, AuditStore, PolicyReplay],
};
