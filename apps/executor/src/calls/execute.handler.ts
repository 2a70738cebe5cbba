import { Controller } from '@nestjs/common';
import { On } from '@reach/bus';
import { Catalog } from '@reach/catalog';
import { type DecidedCall, ExecuteCall } from '@reach/contracts';
import type { Trace } from '@reach/telemetry';
import { Ledger } from '../ledger/ledger.ts';
import { ClaimedCalls, type GrantedEntry } from '../writes/claimed-calls.ts';
import { Invoker } from './invoker.ts';
import { Publisher } from './publisher.ts';

@Controller()
export class ExecuteHandler {
  constructor(
    private readonly catalog: Catalog,
    private readonly ledger: Ledger,
    private readonly invoker: Invoker,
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

  private async runGranted(entry: GrantedEntry, parent: Trace): Promise<void> {
    const { call, tool } = entry;
    const standing = await parent
      .child(`execute_tool ${tool.name}`)
      .set({ 'gen_ai.operation.name': 'execute_tool', 'gen_ai.tool.name': tool.name, 'gen_ai.tool.call.id': call.id })
      .around(async (trace) =>
        tool.isWrite || tool.manifest.long_running
          ? this.claimed.run(entry, trace)
          : this.ledger.enter(
              entry,
              await this.invoker.read(this.invoker.requestFor(tool, call), call.deadline, trace, call),
            ),
      );
    await this.publisher.publish(entry, standing, parent);
  }
}
