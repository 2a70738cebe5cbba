import { Controller } from '@nestjs/common';
import { Bus, On } from '@reach/bus';
import { Catalog, judge, resourceOf } from '@reach/catalog';
import {
  AuthorizeCall,
  deadlineExceeded,
  ExecuteCall,
  refuse,
  type RefusedCall,
  type RoutedCall,
  ScreenCall,
} from '@reach/contracts';
import type { Trace } from '@reach/telemetry';
import { holdFor } from '../approvals/approval.rules.ts';
import { Meter } from '../quotas/meter.ts';
import { Stops } from '../stop-loss/stops.ts';

@Controller()
export class AuthorizeHandler {
  constructor(
    private readonly bus: Bus,
    private readonly catalog: Catalog,
    private readonly meter: Meter,
    private readonly stops: Stops,
  ) {}

  @On(AuthorizeCall)
  async authorize(routed: RoutedCall, trace: Trace): Promise<void> {
    const tool = (await this.catalog.of(routed)).tool(routed.tool);
    const judged = judge(tool, routed);
    if ('refusal' in judged) return this.refuse(judged, trace);
    const now = Date.now();
    if (now >= routed.deadline) return this.refuse(refuse(routed, deadlineExceeded()), trace);
    const admitted = await this.meter.admit(tool, routed, now);
    if (admitted.refusal) return this.refuse({ ...routed, refusal: admitted.refusal }, trace);

    const { call } = judged;
    // Writes to one resource go to one executor, where they queue instead of competing for the lock.
    const key = tool.isWrite ? resourceOf(tool, call) : undefined;
    const gate = (tool.isWrite ? await this.stops.reasonToHold(tool, call.caller) : undefined) ?? judged.waits;
    const { refusal, waits = gate } = gate ? {} : await this.meter.spend(judged, admitted.repeated);
    trace.set({ 'reach.rule': (refusal ?? waits ?? call.grant).rule, 'reach.refusal': refusal?.error.type });
    if (refusal) return this.bus.send(ScreenCall, { call, refusal }, trace, key);
    if (!waits) return this.bus.send(ExecuteCall, call, trace, key);
    const hold = holdFor(tool, call, waits, `ap_${crypto.randomUUID().replaceAll('-', '')}`, Date.now());
    return this.bus.send(ScreenCall, { call: { ...call, hold } }, trace.set({ 'reach.held': true }), key);
  }

  private refuse(call: RefusedCall, trace: Trace): Promise<void> {
    const { error, rule } = call.refusal;
    return this.bus.send(ExecuteCall, call, trace.set({ 'reach.refusal': error.type, 'reach.rule': rule }));
  }
}
