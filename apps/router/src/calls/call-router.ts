import { Injectable } from '@nestjs/common';
import { Bus } from '@reach/bus';
import { Catalog, Switches, type Tool } from '@reach/catalog';
import {
  AuthorizeCall,
  type CallRequest,
  ExecuteCall,
  refuse,
  type RefusedCall,
  type RoutedCall,
} from '@reach/contracts';
import { BackendNews, breakerIsOpen } from '@reach/status';
import type { Trace } from '@reach/telemetry';
import { Pacer } from '../pacing/pacer.ts';
import { routeCall } from './route.rules.ts';

/** Finds a call's tool, checks its arguments, and lets it go on when its tenant has room. */
@Injectable()
export class CallRouter {
  constructor(
    private readonly bus: Bus,
    private readonly catalog: Catalog,
    private readonly switches: Switches,
    private readonly news: BackendNews,
    private readonly pacer: Pacer,
  ) {}

  async route(request: CallRequest, trace: Trace): Promise<void> {
    const { tenant, agent } = request.caller;
    const revision = await this.catalog.expect(tenant);
    if (!revision) {
      const letter = {
        reason: 'wrong_tenant',
        message: `The tenant "${tenant}" is no longer served.`,
        request_id: request.id,
        agent,
      } as const;
      return this.bus.deadLetter(this.bus.topics.deadLetters(tenant), letter, trace);
    }
    const call = routeCall(request, revision);
    trace.set({
      'reach.tenant': tenant,
      'reach.agent': agent,
      'gen_ai.tool.call.id': call.id,
      'gen_ai.tool.name': call.tool,
    });
    if ('refusal' in call) return this.settle(call, trace);

    const tool = revision.tool(call.tool);
    const objection =
      this.objectionTo(tool, call) ??
      (await this.pacer.pace(tool, call, (paced) => this.bus.send(AuthorizeCall, paced, trace)));
    if (objection) await this.settle(refuse(call, objection), trace);
  }

  /** A write goes on even so, because its key may match an outcome that needs no backend. */
  private objectionTo(tool: Tool, call: RoutedCall) {
    const openForMs = tool.isWrite ? 0 : this.news.openForMs(tool);
    return (
      this.switches.objectionTo(tool, call.caller.agent) ?? (openForMs ? breakerIsOpen(tool, openForMs) : undefined)
    );
  }

  private settle(call: RefusedCall, trace: Trace): Promise<void> {
    return this.bus.send(ExecuteCall, call, trace.set({ 'reach.refusal': call.refusal.error.type }));
  }
}
