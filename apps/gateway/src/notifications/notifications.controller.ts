import { Controller, Delete, Get, Header, HttpCode, Param, Post, Req } from '@nestjs/common';
import { Bus } from '@reach/bus';
import { Catalog, holdsScope } from '@reach/catalog';
import {
  ADMIN_SCOPE,
  AUDIT_SCOPE,
  type Caller,
  CountRates,
  FindNotification,
  GiveReceipt,
  Identifier,
  InboxQuery,
  ListNotifications,
  noSuchNotification,
  NotificationsQuery,
  parseInput,
  Problem,
  RatesQuery,
  ReadInbox,
  ReceiptBody,
  RevokeNotification,
  type Viewer,
} from '@reach/contracts';
import type { FastifyRequest } from 'fastify';
import { readBody } from '../http/server.ts';
import { Authenticated, CurrentCaller } from '../http/token.guard.ts';
import { askForJson } from './ask.ts';

const AsJson = Header('content-type', 'application/json');

function checked(id: string): string {
  if (!Identifier.safeParse(id).success) throw noSuchNotification();
  return id;
}

@Controller('v1')
@Authenticated()
export class NotificationsController {
  constructor(
    private readonly bus: Bus,
    private readonly catalog: Catalog,
  ) {}

  @Get('inbox')
  @AsJson
  async inbox(@CurrentCaller() caller: Caller, @Req() request: FastifyRequest): Promise<string> {
    const query = parseInput(InboxQuery, request.query);
    return askForJson(this.bus, request, ReadInbox, { ...(await this.personOf(caller)), ...query });
  }

  @Post('notifications/:id/receipts')
  @HttpCode(200)
  @AsJson
  async receipt(@CurrentCaller() caller: Caller, @Param('id') id: string, @Req() request: FastifyRequest) {
    const receipt = { ...readBody(request, ReceiptBody), id: checked(id) };
    return askForJson(this.bus, request, GiveReceipt, { ...(await this.personOf(caller)), ...receipt });
  }

  @Get('notifications')
  @AsJson
  async list(@CurrentCaller() caller: Caller, @Req() request: FastifyRequest): Promise<string> {
    const { request_id: requestId, agent = caller.agent } = parseInput(NotificationsQuery, request.query);
    return askForJson(this.bus, request, ListNotifications, { ...(await this.viewerOf(caller)), agent, requestId });
  }

  @Get('notifications/rates')
  @AsJson
  async rates(@CurrentCaller() caller: Caller, @Req() request: FastifyRequest): Promise<string> {
    if (!(await this.viewerOf(caller)).seesAll) {
      throw new Problem('forbidden', `This needs the scope ${AUDIT_SCOPE} or ${ADMIN_SCOPE}.`);
    }
    return askForJson(this.bus, request, CountRates, {
      tenant: caller.tenant,
      ...parseInput(RatesQuery, request.query),
    });
  }

  @Get('notifications/:id')
  @AsJson
  async find(@CurrentCaller() caller: Caller, @Param('id') id: string, @Req() request: FastifyRequest) {
    return askForJson(this.bus, request, FindNotification, { ...(await this.viewerOf(caller)), id: checked(id) });
  }

  @Delete('notifications/:id')
  @AsJson
  async revoke(@CurrentCaller() caller: Caller, @Param('id') id: string, @Req() request: FastifyRequest) {
    return askForJson(this.bus, request, RevokeNotification, { ...(await this.viewerOf(caller)), id: checked(id) });
  }

  private async personOf({ tenant, agent, user }: Caller): Promise<{ tenant: string; user: string }> {
    if (user !== undefined && (await this.catalog.expect(tenant))?.agents.has(agent)) return { tenant, user };
    throw new Problem('forbidden', "This needs a token that names a user, and one of the tenant's agents.");
  }

  private async viewerOf(caller: Caller): Promise<Viewer> {
    const revision = await this.catalog.expect(caller.tenant);
    const holds = (scope: string) => holdsScope(revision, caller, scope);
    return { caller, isAdmin: holds(ADMIN_SCOPE), seesAll: holds(ADMIN_SCOPE) || holds(AUDIT_SCOPE) };
  }
}
