import { Injectable } from '@nestjs/common';
import type { Tool } from '@reach/catalog';
import type { GrantedCall, ToolManifest } from '@reach/contracts';
import type { Trace } from '@reach/telemetry';
import type { Outcome } from '../calls/outcome.ts';

export type BuiltIn = (call: GrantedCall, tool: Tool, trace: Trace) => Promise<Outcome>;

/** The code behind the `reach.*` tools. Each feature registers its own. */
@Injectable()
export class BuiltIns {
  private readonly byName = new Map<string, BuiltIn>();

  register({ name }: ToolManifest, serve: BuiltIn): void {
    this.byName.set(name, serve);
  }

  run(tool: Tool, call: GrantedCall, trace: Trace): Promise<Outcome> {
    const serve = this.byName.get(tool.name);
    if (!serve) throw new Error(`Nothing serves ${tool.name}`);
    return serve(call, tool, trace);
  }
}
