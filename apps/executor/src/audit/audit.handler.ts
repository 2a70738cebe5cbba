import { Controller } from '@nestjs/common';
import { On } from '@reach/bus';
import { type EventData, RecordAudit } from '@reach/contracts';
import type { Trace } from '@reach/telemetry';
import { AuditLog } from './audit-log.ts';

@Controller()
export class AuditHandler {
  constructor(private readonly audit: AuditLog) {}

  @On(RecordAudit)
  record({ id, tenant, record }: EventData<typeof RecordAudit>, trace: Trace): Promise<void> {
    return this.audit.record(id, tenant, { trace_id: trace.id, ...record }, trace);
  }
}
