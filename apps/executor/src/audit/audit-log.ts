import { Injectable } from '@nestjs/common';
import { Bus } from '@reach/bus';
import { auditRecordOf, Catalog } from '@reach/catalog';
import {
  type AnswerEvent,
  type AuditRecord,
  type DecidedCall,
  encodeEvent,
  parseStored,
  requestKey,
} from '@reach/contracts';
import type { Trace } from '@reach/telemetry';
import { AuditEventStore } from './audit-event.store.ts';

/** Feeds the tenants' audit topics. A call's record is its row in the ledger; the others have a table of their own. */
@Injectable()
export class AuditLog {
  constructor(
    private readonly bus: Bus,
    private readonly catalog: Catalog,
    private readonly store: AuditEventStore,
  ) {}

  /** Called beside the result's own publication, it joins that produce batch. */
  async publishCall(call: DecidedCall, event: AnswerEvent, trace: Trace): Promise<void> {
    const tool = (await this.catalog.of(call)).findTool(call.tool);
    await this.publish(requestKey(call), call.caller.tenant, auditRecordOf(tool, call, event), trace);
  }

  async recordResolution(call: DecidedCall, event: string, trace: Trace): Promise<void> {
    const tool = (await this.catalog.of(call)).findTool(call.tool);
    // The call's own record has the arguments, and is where an erasure removes them.
    const { arguments: _, ...record } = auditRecordOf(tool, call, parseStored(event));
    await this.record(`${requestKey(call)}/resolution`, call.caller.tenant, record, trace);
  }

  async record(id: string, tenant: string, record: AuditRecord, trace: Trace): Promise<void> {
    await this.store.add(id, tenant, record);
    await this.publish(id, tenant, record, trace);
  }

  private publish(id: string, tenant: string, record: AuditRecord, trace: Trace): Promise<void> {
    const event = encodeEvent('reach.audit', `${record.kind}/${id}`, record, record.time);
    // By agent, which keeps a request's records in order and costs the broker fewer batches than its id would.
    return this.bus.publish(this.bus.topics.audit(tenant), record.agent, event, trace.withoutSpans());
  }
}
