import { Controller, Get, Param, Post, Query, Req } from '@nestjs/common';
import { Bus } from '@reach/bus';
import { Catalog, mayDecideSome, objectionToApprover, redact, type Revision } from '@reach/catalog';
import {
  type Approval,
  type ApprovalPage,
  ApprovalsQuery,
  APPROVE_SCOPE,
  type Caller,
  DecideApproval,
  DecisionBody,
  Identifier,
  type JsonObject,
  noSuchApproval,
  parseInput,
  Problem,
  type ShownApproval,
  stringifyJson,
} from '@reach/contracts';
import type { FastifyRequest } from 'fastify';
import { readBody } from '../http/server.ts';
import { Authenticated, CurrentCaller } from '../http/token.guard.ts';
import { ApprovalListStore } from './approval-list.store.ts';
import { JsonText, traced } from './routes.ts';

const notAnApprover = () =>
  new Problem('forbidden', `This needs a token that names a user, with the scope ${APPROVE_SCOPE} or a tool's own.`);

function checked(id: string): string {
  if (!Identifier.safeParse(id).success) throw noSuchApproval();
  return id;
}

/** Sensitive arguments are shown only while there is something to decide. */
function shown(
  approval: Approval,
  revision: Revision,
  { user, roles = [], operator, ...caller }: Caller,
): ShownApproval {
  if (approval.state !== 'pending') {
    const args = redact(revision.findTool(approval.tool), approval.arguments) as JsonObject;
    return { ...approval, arguments: args, can_decide: false };
  }
  const isPerson = user !== undefined && !operator;
  return { ...approval, can_decide: isPerson && !objectionToApprover(revision, approval, { ...caller, user, roles }) };
}

@Controller('v1/approvals')
@Authenticated()
export class ApprovalsController {
  constructor(
    private readonly bus: Bus,
    private readonly catalog: Catalog,
    private readonly store: ApprovalListStore,
  ) {}

  @Get()
  @JsonText()
  async list(@CurrentCaller() caller: Caller, @Query() query: unknown): Promise<string> {
    return stringifyJson(await this.search(caller, parseInput(ApprovalsQuery, query)));
  }

  @Get(':id')
  @JsonText()
  async one(@CurrentCaller() caller: Caller, @Param('id') id: string): Promise<string> {
    const [approval] = (await this.search(caller, { id: checked(id), state: 'all', limit: 1 })).approvals;
    if (!approval) throw noSuchApproval();
    return stringifyJson(approval);
  }

  @Post(':id')
  @JsonText()
  decide(@CurrentCaller() caller: Caller, @Param('id') id: string, @Req() request: FastifyRequest): Promise<string> {
    return traced(request, async (trace) => {
      const { tenant, agent, user, roles = [], operator } = caller;
      const revision = await this.catalog.expect(tenant);
      if (user === undefined || operator || !revision) throw notAnApprover();
      const asked = { ...readBody(request, DecisionBody), id: checked(id), approver: { tenant, agent, user, roles } };
      return stringifyJson(shown(await this.bus.ask(DecideApproval, asked, trace), revision, caller));
    });
  }

  private async search(caller: Caller, query: ApprovalsQuery & { id?: string }): Promise<ApprovalPage> {
    const revision = await this.catalog.expect(caller.tenant);
    if (!revision || !(caller.operator || mayDecideSome(revision, caller))) throw notAnApprover();
    const { rows, next } = await this.store.visibleTo(caller, [...revision.scopesOf(caller)], query);
    return { approvals: rows.map((approval) => shown(approval, revision, caller)), next };
  }
}
