import { Controller, HttpCode, Post, Req } from '@nestjs/common';
import { Bus } from '@reach/bus';
import { CatalogStore } from '@reach/catalog';
import {
  ADMIN_SCOPE,
  adminAction,
  type Caller,
  DiagnoseTools,
  type DoctorReport,
  MINUTE_MS,
  Problem,
  RecordAudit,
  TenantDefinition,
  TrialBody,
} from '@reach/contracts';
import { changeAdditions, checkDraft, describeErrors, hasErrors, NO_ADDITIONS, parseDraft } from '@reach/workspace';
import type { FastifyRequest } from 'fastify';
import { traced } from '../access/routes.ts';
import { readBody } from '../http/server.ts';
import { Authenticated, CurrentCaller } from '../http/token.guard.ts';
import { Publications } from './publications.ts';

const MAX_TRIED = 50;
const ToolsAndBackends = TenantDefinition.pick({ tools: true, backends: true });

/** Runs the doctor on additions before they are published. No agent can reach the draft meanwhile. */
@Controller('v1/catalog/trials')
@Authenticated(ADMIN_SCOPE)
export class TrialsController {
  constructor(
    private readonly bus: Bus,
    private readonly store: CatalogStore,
    private readonly publications: Publications,
  ) {}

  @Post()
  @HttpCode(200)
  try(@CurrentCaller() caller: Caller, @Req() request: FastifyRequest): Promise<DoctorReport> {
    return traced(request, async (trace) => {
      const { tenant } = caller;
      const { definition, tools } = await this.draftOf(tenant, request);
      const revision = await this.store.keepDraft(tenant, definition);
      await this.bus.send(RecordAudit, adminAction(caller, 'trial', { revision, tools }), trace);
      const question = { tenant, revision, tools, call: true, deadline: Date.now() + MINUTE_MS };
      return { tools: await this.bus.ask(DiagnoseTools, question, trace, 2 * MINUTE_MS) };
    });
  }

  private async draftOf(tenant: string, request: FastifyRequest) {
    const body = readBody(request, TrialBody);
    if (body.tools.length > MAX_TRIED) throw new Problem('invalid_request', `tools: at most ${MAX_TRIED} at a time`);
    const current = await this.publications.find(tenant);
    if (!current) throw new Problem('not_found', 'The tenant has no catalog to add to. Apply a workspace first.');
    const mistaken = (findings: Parameters<typeof describeErrors>[0]) =>
      new Problem('invalid_request', `The draft has mistakes:\n${describeErrors(findings)}`);

    const more = parseDraft(ToolsAndBackends, body);
    if (Array.isArray(more)) throw mistaken(more);
    const { definition } = changeAdditions(current, { ...more, grants: body.grants }, NO_ADDITIONS);
    const findings = await checkDraft(tenant, definition, { current: current.definition, published: new Map() });
    if (hasErrors(findings)) throw mistaken(findings);
    return { definition, tools: more.tools.map(({ name }) => name) };
  }
}
