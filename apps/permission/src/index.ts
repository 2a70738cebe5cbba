import { defineService } from '@reach/service';
import { approvals } from './approvals/index.ts';
import { grants } from './grants/index.ts';
import { privacy } from './privacy/index.ts';
import { quotas } from './quotas/index.ts';
import { stopLoss } from './stop-loss/index.ts';

class PermissionModule {}

export const permission = defineService(PermissionModule, [approvals, grants, privacy, quotas, stopLoss]);
