import type { Feature } from '@reach/service';
import { AuditEventStore, auditSchema } from './audit-event.store.ts';
import { AuditLog } from './audit-log.ts';
import { AuditHandler } from './audit.handler.ts';

export const audit: Feature = {
  controllers: [AuditHandler],
  providers: [AuditEventStore, AuditLog],
  schemas: [auditSchema],
};
