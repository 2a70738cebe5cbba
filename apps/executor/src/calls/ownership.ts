import { Injectable } from '@nestjs/common';
import { accessVariables, fullArguments, OWNER_EXPRESSIONS, type Tool, undecided } from '@reach/catalog';
import { type GrantedCall, type JsonObject, reachError, type ReachError, refuse } from '@reach/contracts';
import { oncePer } from '@reach/runtime';
import type { Trace } from '@reach/telemetry';
import { Ledger, type Standing } from '../ledger/ledger.ts';
import type { GrantedEntry } from '../writes/claimed-calls.ts';
import { Invoker } from './invoker.ts';

type Owner = NonNullable<Tool['manifest']['owner']>;

const compiled = oncePer((owner: Owner) => ({
  argumentsFor: OWNER_EXPRESSIONS.compileAll(owner.arguments),
  holds: OWNER_EXPRESSIONS.compileCondition(owner.require),
}));

/** The part of a grant that only the backend can confirm: that the resource is the caller's. */
@Injectable()
export class Ownership {
  constructor(
    private readonly invoker: Invoker,
    private readonly ledger: Ledger,
  ) {}

  /** Enters a refusal unless the look-up passes. Nothing, if the call may go on. */
  async refuseStranger({ call, tool }: GrantedEntry, trace: Trace): Promise<Standing | undefined> {
    const { owner } = tool.manifest;
    const error = owner && call.grant.ifOwner && (await this.objectionTo(tool, owner, call, trace));
    if (!error) return undefined;
    const entry = { call: refuse(undecided(call), error, 'owner'), tool };
    return this.ledger.enter(entry, { outcome: { status: 'rejected', error }, attempts: [] });
  }

  private async objectionTo(
    tool: Tool,
    owner: Owner,
    call: GrantedCall,
    trace: Trace,
  ): Promise<ReachError | undefined> {
    const notYours = reachError('forbidden', owner.message ?? `${tool.name} may act only on what is the caller's own.`);
    const variables = { ...accessVariables(tool, call, fullArguments(call)), body: null };
    let args: JsonObject;
    try {
      args = compiled(owner).argumentsFor(variables);
    } catch {
      return notYours;
    }
    const request = { tool: tool.revision.tool(owner.tool), caller: call.caller, arguments: args };
    const { outcome } = await this.invoker.read(request, call.deadline, trace);
    if (outcome.status === 'succeeded')
      return compiled(owner).holds({ ...variables, body: outcome.output ?? null }) ? undefined : notYours;
    // What doesn't exist gets the same answer as what is another's, so that ids can't be probed.
    const { dimension, retryable, retry_after_ms } = outcome.error;
    if (dimension === 'data' && !retryable) return notYours;
    return reachError('unavailable', 'The owner could not be looked up, so nothing was sent.', {
      dimension: 'permission',
      retryable,
      retry_after_ms,
    });
  }
}
