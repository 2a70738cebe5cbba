import { Controller } from '@nestjs/common';
import { Bus, On } from '@reach/bus';
import { Catalog, resourceOf, type Tool } from '@reach/catalog';
import { AuthorizeCall, type DecidedCall, ExecuteCall, reachError, refuse, type RoutedCall } from '@reach/contracts';
import { Counters } from '@reach/counters';
import { Lifecycle } from '@reach/runtime';
import type { Trace } from '@reach/telemetry';
import { quotasFor } from '../quotas/quota.rules.ts';
import { decideByPolicy, needsApproval } from './grant.rules.ts';

@Controller()
export class AuthorizeHandler {
  constructor(
    private readonly bus: Bus,
    private readonly catalog: Catalog,
    private readonly counters: Counters,
    private readonly lifecycle: Lifecycle,
  ) {}

  @On(AuthorizeCall)
  async authorize(call: RoutedCall, trace: Trace): Promise<void> {
    const tool = (await this.catalog.of(call)).tool(call.tool);
    const decided = await this.decide(tool, call);
    if ('refusal' in decided) {
      trace.set({ 'reach.refusal': decided.refusal.error.type, 'reach.rule': decided.refusal.rule });
      return this.bus.send(ExecuteCall, decided, trace);
    }
    trace.set({ 'reach.rule': decided.grant.rule });
    // Writes to one resource go to one executor, where they queue instead of competing for the lock.
    return this.bus.send(ExecuteCall, decided, trace, tool.isWrite ? resourceOf(tool, decided) : undefined);
  }

  private async decide(tool: Tool, call: RoutedCall): Promise<DecidedCall> {
    const decided = decideByPolicy(tool, call);
    if ('refusal' in decided) return decided;

    const quotas = quotasFor(tool, call, Date.now());
    const { exceeded, waitMs } = await this.counters.take(quotas.map(({ limit }) => limit));
    const quota = exceeded === undefined ? undefined : quotas[exceeded];
    if (quota?.leadsToApproval) return needsApproval(call, quota.rule, quota.reached);
    if (quota)
      return refuse(call, reachError('quota_exceeded', `${quota.reached}.`, { retry_after_ms: waitMs }), quota.rule);
    if (waitMs) await this.lifecycle.sleep(waitMs);
    return decided;
  }
}
