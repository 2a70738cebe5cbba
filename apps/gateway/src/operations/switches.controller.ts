import { Controller, Delete, Get, Param, Put, Req } from '@nestjs/common';
import { Bus } from '@reach/bus';
import { Catalog, didYouMean, type Revision, Switches } from '@reach/catalog';
import {
  ADMIN_SCOPE,
  adminAction,
  RecordAudit,
  type Caller,
  DisableBody,
  nameOf,
  parseInput,
  Problem,
  Switch,
} from '@reach/contracts';
import { log } from '@reach/telemetry';
import type { FastifyRequest } from 'fastify';
import { traced } from '../access/routes.ts';
import { readBody } from '../http/server.ts';
import { Authenticated, CurrentCaller } from '../http/token.guard.ts';

const namesIn = (revision: Revision | undefined, kind: Switch['kind']): string[] => {
  if (!revision) return [];
  return kind === 'tool'
    ? revision.tools.map(({ name }) => name)
    : [...(kind === 'agent' ? revision.agents : revision.backends).keys()];
};

@Controller('v1/disabled')
@Authenticated(ADMIN_SCOPE)
export class SwitchesController {
  constructor(
    private readonly bus: Bus,
    private readonly catalog: Catalog,
    private readonly switches: Switches,
  ) {}

  @Get()
  async list(@CurrentCaller() { tenant }: Caller) {
    return { disabled: (await this.switches.list(tenant)).map(({ tenant: _, ...row }) => row) };
  }

  @Put(':kind/:name')
  async disable(@CurrentCaller() caller: Caller, @Param() params: unknown, @Req() request: FastifyRequest) {
    const { tenant } = caller;
    const { reason = null } = readBody(request, DisableBody);
    const target = await this.target(tenant, params);
    // A misspelt name would leave the operator believing that something was off.
    if (target.problem) throw target.problem;
    const { kind, name } = target;
    await this.switches.disable({ tenant, kind, name, reason, by: nameOf(caller), since: new Date() });
    log.warn({ tenant, kind, name, by: nameOf(caller) }, 'disabled');
    await traced(request, (trace) =>
      this.bus.send(RecordAudit, adminAction(caller, 'disable', { kind, name, reason }), trace),
    );
    return { kind, name, disabled: true };
  }

  @Delete(':kind/:name')
  async enable(@CurrentCaller() caller: Caller, @Param() params: unknown, @Req() request: FastifyRequest) {
    const { tenant } = caller;
    const { kind, name, problem } = await this.target(tenant, params);
    if (!(await this.switches.enable(tenant, { kind, name })) && problem) throw problem;
    log.warn({ tenant, kind, name, by: nameOf(caller) }, 'enabled');
    await traced(request, (trace) => this.bus.send(RecordAudit, adminAction(caller, 'enable', { kind, name }), trace));
    return { kind, name, disabled: false };
  }

  private async target(tenant: string, params: unknown): Promise<Switch & { problem?: Problem }> {
    const { kind, name: given } = parseInput(Switch, params);
    const revision = await this.catalog.expect(tenant);
    const name = (kind === 'tool' && revision?.findTool(given)?.name) || given;
    const known = namesIn(revision, kind);
    if (known.includes(name)) return { kind, name };
    return {
      kind,
      name,
      problem: new Problem('not_found', `The tenant has no ${kind} "${name}"${didYouMean(name, known) || '.'}`),
    };
  }
}
