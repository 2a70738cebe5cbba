import { Controller } from '@nestjs/common';
import { On } from '@reach/bus';
import { Catalog, Switches, type Tool } from '@reach/catalog';
import { type Caller, DiagnoseTools, type Diagnosis, type DoctorFinding } from '@reach/contracts';
import type { Trace } from '@reach/telemetry';
import type { Exchange } from '../adapters/adapter.ts';
import { attempt } from '../backends/attempt.ts';
import { Backends } from '../backends/backends.ts';
import { Invoker } from '../calls/invoker.ts';
import { agentsFor, failed, isPerUser, judgeAnswer, judgeConnection, skipped, trialOf } from './diagnosis.rules.ts';

const TOOLS_AT_ONCE = 4;
const EXAMINATION_MS = 10_000;

interface Visit {
  caller: Caller;
  call: boolean;
  deadline: number;
  trace: Trace;
  /** By backend, or by tool where the answer depends on the tool. */
  connections: Map<string | Tool, Promise<DoctorFinding>>;
}

@Controller()
export class DoctorHandler {
  constructor(
    private readonly catalog: Catalog,
    private readonly backends: Backends,
    private readonly invoker: Invoker,
    private readonly switches: Switches,
  ) {}

  @On(DiagnoseTools)
  async diagnose(question: NonNullable<typeof DiagnoseTools.data>, trace: Trace): Promise<Diagnosis[]> {
    const { tenant, tools, call, deadline } = question;
    // No tenant's agent can have this name.
    const caller = { tenant, agent: '(doctor)' };
    const revision = await this.catalog.of({ caller, revision: question.revision });
    const visit: Visit = { caller, call, deadline, trace, connections: new Map() };
    const diagnoses: Diagnosis[] = [];
    const waiting = tools.entries();
    const work = async () => {
      for (const [at, name] of waiting) diagnoses[at] = await this.diagnoseOne(revision.tool(name), visit);
    };
    await Promise.all(Array.from({ length: TOOLS_AT_ONCE }, work));
    return diagnoses;
  }

  private async diagnoseOne(tool: Tool, visit: Visit): Promise<Diagnosis> {
    const { backend, sql, mcp } = tool.manifest;
    const known = { tool: tool.name, backend, access: this.access(tool) };
    if (Date.now() >= visit.deadline) {
      return { ...known, connection: failed('time ran out; name fewer tools'), answer: skipped('time ran out') };
    }
    const disabled = this.switches.objectionTo(tool, visit.caller.agent);
    if (disabled) return { ...known, connection: skipped('it is disabled'), answer: skipped('it is disabled') };

    const connection = await visit.connections.getOrInsertComputed(sql || mcp ? tool : backend, () =>
      this.connection(tool, visit),
    );
    const trial = !visit.call
      ? 'calls were not asked for'
      : connection.status === 'failed'
        ? 'no connection'
        : trialOf(tool);
    if (typeof trial === 'string') return { ...known, connection, answer: skipped(trial) };
    const run = await this.invoker.read({ tool, caller: visit.caller, arguments: trial }, visit.deadline, visit.trace);
    return { ...known, connection, answer: judgeAnswer(tool, run) };
  }

  private access(tool: Tool): DoctorFinding {
    const agents = agentsFor(tool);
    const objections = agents.map((agent) => this.switches.objectionTo(tool, agent));
    if (objections.includes(undefined)) return { status: 'ok' };
    return failed(
      objections[0]?.message ?? `no agent may use it; it needs ${tool.manifest.auth_scopes.join(', ') || 'an agent'}`,
    );
  }

  private async connection(tool: Tool, { caller, trace }: Visit): Promise<DoctorFinding> {
    const { adapter } = this.backends.of(tool);
    const findings = await Promise.all(
      adapter.endpoints.map(async (endpoint) => {
        const examine = (exchange: Exchange) =>
          adapter.examine && !isPerUser(tool)
            ? adapter.examine(endpoint, { tool, caller, arguments: {} }, exchange)
            : adapter.probe(endpoint, exchange);
        return judgeConnection(tool, endpoint, await attempt(examine, trace.traceparent, EXAMINATION_MS));
      }),
    );
    return findings.find(({ status }) => status === 'failed') ?? findings[0] ?? skipped('no endpoint');
  }
}
