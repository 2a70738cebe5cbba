import { Controller } from '@nestjs/common';
import { Bus, type IncomingRecord, On, RequestRecord } from '@reach/bus';
import {
  acceptAsk,
  acceptCall,
  type AskRequest,
  type CallRequest,
  type Origin,
  Problem,
  RouteAsk,
  RouteCall,
} from '@reach/contracts';
import { Tokens } from '@reach/identity';
import type { Trace } from '@reach/telemetry';
import { CallRouter } from '../calls/call-router.ts';
import { decodeRequest, salvageId } from './cloud-event.rules.ts';

/** Where requests enter: from a tenant's topic, or from the gateway, which has authenticated them. */
@Controller()
export class IntakeHandler {
  constructor(
    private readonly bus: Bus,
    private readonly tokens: Tokens,
    private readonly calls: CallRouter,
  ) {}

  @On(RequestRecord)
  async fromTopic(record: IncomingRecord, trace: Trace): Promise<void> {
    const tenant = this.bus.tenantOf(record);
    let request: CallRequest | AskRequest;
    try {
      request = await this.accept(tenant, record, trace);
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      const letter = { reason: error.reason, message: error.message, request_id: salvageId(record) };
      return this.bus.deadLetter(this.bus.topics.deadLetters(tenant), letter, trace, record);
    }
    return this.calls.route(request, trace);
  }

  @On(RouteCall)
  fromGateway(request: CallRequest, trace: Trace): Promise<void> {
    return this.calls.route(request, trace);
  }

  @On(RouteAsk)
  askFromGateway(request: AskRequest, trace: Trace): Promise<void> {
    return this.calls.route(request, trace);
  }

  private async accept(
    tenant: string,
    record: IncomingRecord,
    { traceparent }: Trace,
  ): Promise<CallRequest | AskRequest> {
    const { receivedAt } = record;
    const event = decodeRequest(record);
    const caller = await this.tokens.authenticate(record.header('authorization'), receivedAt, tenant);
    if (caller.tenant !== tenant) throw new Problem('wrong_tenant', `The token is not for the tenant "${tenant}".`);
    const origin: Origin = { via: 'kafka', receivedAt, traceparent, watchers: [] };
    return event.type === 'reach.ask'
      ? acceptAsk(event.id, event.data, caller, origin)
      : acceptCall(event.id, event.data, caller, origin);
  }
}
