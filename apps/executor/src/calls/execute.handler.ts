import { Controller } from '@nestjs/common';
import { On } from '@reach/bus';
import { Catalog } from '@reach/catalog';
import { type DecidedCall, type EventData, ExecuteCall, ScreenCall } from '@reach/contracts';
import type { Trace } from '@reach/telemetry';
import { Ledger, type Standing } from '../ledger/ledger.ts';
import { ClaimedCalls, type GrantedEntry } from '../writes/claimed-calls.ts';
import { Invoker } from './invoker.ts';
import { Ownership } from './ownership.ts';
import { Publisher } from './publisher.ts';

@Controller()
export class ExecuteHandler {
  constructor(
    private readonly catalog: Catalog,
    private readonly ledger: Ledger,
    private readonly invoker: Invoker,
    private readonly ownership: Ownership,
    private readonly claimed: ClaimedCalls,
    private readonly publisher: Publisher,
  ) {}

  @On(ExecuteCall)
  async execute(call: DecidedCall, trace: Trace): Promise<void> {
    const revision = await this.catalog.of(call);
    if ('grant' in call) return this.runGranted({ call, tool: revision.tool(call.tool) }, trace);
    const entry = { call, tool: revision.findTool(call.tool) };
    const { status, error } = call.refusal;
    return this.publisher.publish(
      entry,
      await this.ledger.enter(entry, { outcome: { status, error }, attempts: [] }),
      trace,
    );
  }

  @On(ScreenCall)
  async screen({ call, refusal }: EventData<typeof ScreenCall>, trace: Trace): Promise<void> {
    const entry = { call, tool: (await this.catalog.of(call)).tool(call.tool) };
    await this.publisher.publish(entry, await this.claimed.screen(entry, refusal, trace), trace);
  }

  private async read(entry: GrantedEntry, trace: Trace): Promise<Standing> {
    const { call, tool } = entry;
    const refused = call.grant.ifOwner && (await this.ownership.refuseStranger(entry, trace));
    if (refused) return refused;
    const request = this.invoker.requestFor(tool, call);
    return this.ledger.enter(entry, await this.invoker.read(request, call.deadline, trace, call));
  }

  private async runGranted(entry: GrantedEntry, parent: Trace): Promise<void> {
    const { call, tool } = entry;
    const standing = await parent
      .child(`execute_tool ${tool.name}`)
      .set({
        'gen_ai.operation.name': 'execute_tool',
        'gen_ai.tool.name': tool.name,
        'gen_ai.tool.call.id': call.id,
        'reach.write': tool.isWrite,
      })
      .around((trace) =>
        // An approval works once, for a read too.
        tool.isWrite || tool.manifest.long_running || call.approval
          ? this.claimed.run(entry, trace)
          : this.read(entry, trace),
      );
    await this.publisher.publish(entry, standing, parent);
  }
}
