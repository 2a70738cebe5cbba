import { Injectable } from '@nestjs/common';
import { fullArguments, Switches, type Tool } from '@reach/catalog';
import { type GrantedCall, reachError, type ReachError, requestKey } from '@reach/contracts';
import { CallbackUrls } from '@reach/identity';
import type { Trace } from '@reach/telemetry';
import type { BackendRequest } from '../adapters/adapter.ts';
import { Admission } from '../backends/admission.ts';
import { BackendCaller, type Job } from '../backends/backend-caller.ts';
import { BuiltIns } from '../built-in/built-ins.ts';
import { checkOutput } from '../output/output.rules.ts';
import { wireKeyOf } from '../writes/key.rules.ts';
import { rejected, type Run } from './outcome.ts';

/** Runs a tool, whether a backend or the product serves it. It knows nothing of the ledger. */
@Injectable()
export class Invoker {
  constructor(
    private readonly admission: Admission,
    private readonly backends: BackendCaller,
    private readonly builtIns: BuiltIns,
    private readonly switches: Switches,
    private readonly callbacks: CallbackUrls,
  ) {}

  requestFor(tool: Tool, call: GrantedCall): BackendRequest {
    const callback = tool.manifest.long_running?.callback;
    const callbackUrl = callback && this.callbacks.for(requestKey(call));
    return {
      tool,
      caller: call.caller,
      arguments: {
        ...fullArguments(call),
        ...(callbackUrl && callback.argument && { [callback.argument]: callbackUrl }),
      },
      idempotencyKey: tool.isWrite ? wireKeyOf(call) : undefined,
      callbackUrl,
    };
  }

  /** What is known to be in the way before any waiting. */
  objectionTo(request: BackendRequest): ReachError | undefined {
    const { tool, caller, callbackUrl } = request;
    if (tool.manifest.long_running?.callback && !callbackUrl) {
      return reachError('unavailable', `${tool.name} needs a callback, and REACH_PUBLIC_URL is not set.`, {
        retryable: false,
      });
    }
    return (
      this.switches.objectionTo(tool, caller.agent) ?? (tool.isBuiltIn ? undefined : this.backends.objectionTo(request))
    );
  }

  /** The caller holds a place from Admission. `call` is absent for a look-up that the executor makes itself. */
  async run(job: Job, call?: GrantedCall): Promise<Run> {
    const { tool } = job.request;
    if (tool.isBuiltIn && call) return { outcome: await this.builtIns.run(tool, call, job.trace), attempts: [] };
    const run = await this.backends.run(job);
    // A long task's first answer is a receipt, not its output.
    return tool.manifest.long_running ? run : { ...run, outcome: checkOutput(tool, run.outcome) };
  }

  /** All of a call that needs no claim. */
  async read(request: BackendRequest, deadline: number, trace: Trace, call?: GrantedCall): Promise<Run> {
    const place = this.objectionTo(request) ?? (await this.admission.enter(request.tool, deadline));
    if (typeof place !== 'function') return rejected(place);
    try {
      return await this.run({ request, deadline, trace }, call);
    } finally {
      place();
    }
  }
}
