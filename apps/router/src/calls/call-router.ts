import { Injectable } from '@nestjs/common';
import { Bus } from '@reach/bus';
import { Catalog, objectionToCaller, Switches, type Tool } from '@reach/catalog';
import {
  type AskRequest,
  AuthorizeCall,
  type CallRequest,
  ExecuteCall,
  refuse,
  type RefusedCall,
  type RoutedCall,
} from '@reach/contracts';
import { BackendNews, breakerIsOpen } from '@reach/status';
import type { Trace } from '@reach/telemetry';
import { Headroom } from '../pacing/headroom.ts';
import { Pacer } from '../pacing/pacer.ts';
import { RunStarter } from '../runs/run-starter.ts';
import { RunStore } from '../runs/run.store.ts';
import { deadlineOf } from '../runs/run.ts';
import { routeCall } from './route.rules.ts';

/** Finds a call's tool, checks its arguments, and lets it go on when its tenant has room. Asks and flows become runs. */
@Injectable()
export class CallRouter {
  constructor(
    private readonly bus: Bus,
    private readonly catalog: Catalog,
    private readonly switches: Switches,
    private readonly news: BackendNews,
    private readonly headroom: Headroom,
    private readonly pacer: Pacer,
    private readonly runs: RunStarter,
    private readonly runStore: RunStore,
  ) {}

  async route(request: CallRequest | AskRequest, trace: Trace): Promise<void> {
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
    this.headroom.note(request, deadlineOf(request, revision));
    if ('text' in request)
      return this.runs.start(
        { ...request, revision: revision.id },
        revision,
        trace.set({ 'reach.tenant': tenant, 'reach.agent': agent, 'reach.request_id': request.id }),
      );
    const call = routeCall(request, revision);
    trace.set({
      'reach.tenant': tenant,
      'reach.agent': agent,
      'reach.request_id': call.id,
      'gen_ai.tool.call.id': call.id,
      'gen_ai.tool.name': call.tool,
    });
    if ('refusal' in call) return this.settle(call, trace);

    const tool = revision.tool(call.tool);
    trace.set({ 'reach.write': tool.isWrite });
    if (tool.flow) return this.startFlow(tool, call, trace);
    // Before it runs, so that no ask after its result still finds an id here.
    if (tool.name === 'reach.forget' && !objectionToCaller(tool, call.caller))
      await this.runStore.forgetConversations(call.caller);
    const objection =
      this.objectionTo(tool, call) ??
      (await this.pacer.pace(tool, call, (paced) => this.bus.send(AuthorizeCall, paced, trace)));
    if (objection) await this.settle(refuse(call, objection), trace);
  }

  /** Who may call the flow is decided here. What it may do is decided by the permission service, step by step. */
  private startFlow(tool: Tool, call: RoutedCall, trace: Trace): Promise<void> {
    const { error, rule } = objectionToCaller(tool, call.caller) ?? {};
    const objection = error ?? this.switches.objectionTo(tool, call.caller.agent);
    return objection ? this.settle(refuse(call, objection, rule), trace) : this.runs.start(call, tool.revision, trace);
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
