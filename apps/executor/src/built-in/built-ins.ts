import { Injectable } from '@nestjs/common';
import { Bus, NoAnswer } from '@reach/bus';
import { BUILT_IN_TOOLS, type Tool, tuningOf } from '@reach/catalog';
import { type GrantedCall, type Outcome, reachError } from '@reach/contracts';
import type { Trace } from '@reach/telemetry';
import { unknown } from '../calls/outcome.ts';

const QUESTIONS = new Map(BUILT_IN_TOOLS.map((builtIn) => [builtIn.manifest.name, builtIn]));

/** Puts a call of a `reach.*` tool to the service behind it. */
@Injectable()
export class BuiltIns {
  constructor(private readonly bus: Bus) {}

  async run(tool: Tool, call: GrantedCall, trace: Trace): Promise<Outcome> {
    const question = QUESTIONS.get(tool.name);
    if (!question) throw new Error(`Nothing serves ${tool.name}`);
    try {
      return await this.bus.ask(question, call, trace, tuningOf(tool).timeout_ms);
    } catch (error) {
      if (!(error instanceof NoAnswer)) throw error;
      const timeout = reachError('timeout', `The ${question.service} service did not answer in time.`);
      return tool.isWrite ? unknown(timeout) : { status: 'failed', error: timeout };
    }
  }
}
