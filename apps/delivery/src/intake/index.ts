import type { Feature } from '@reach/service';
import { ApprovalsHandler } from './approvals.handler.ts';
import { ApprovalsStore } from './approvals.store.ts';
import { Intake } from './intake.ts';
import { NotifyHandler } from './notify.handler.ts';
import { OutcomesHandler } from './outcomes.handler.ts';

export const intake: Feature = {
  controllers: [ApprovalsHandler, NotifyHandler, OutcomesHandler],
  providers: [ApprovalsStore, Intake],
};
