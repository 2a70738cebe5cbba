import { Controller, Get, Header, HttpCode, Param, Post, Query, Req, Res } from '@nestjs/common';
import { Bus } from '@reach/bus';
import { Catalog, holdsScope } from '@reach/catalog';
import {
  acceptAsk,
  AUDIT_SCOPE,
  type Caller,
  DryRoute,
  DryRouteBody,
  GetTrail,
  HttpAsk,
  MarkRoute,
  MarkRouteBody,
  parseInput,
  type RunAddress,
  RunQuery,
  SECOND_MS,
  stringifyJson,
} from '@reach/contracts';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { traced } from '../access/routes.ts';
import { readBody } from '../http/server.ts';
import { Authenticated, CurrentCaller } from '../http/token.guard.ts';
import { OpenFlows } from '../requests/open-flows.ts';
import { DEFAULT_WAIT_S, sendReply, waitMsOf } from '../requests/reply.ts';
import { checkedId, RequestDesk } from '../requests/request-desk.ts';

const ROUTE_WITHIN_MS = 10 * SECOND_MS;

@Controller('v1')
@Authenticated()
export class AsksController {
  constructor(
    private readonly bus: Bus,
    private readonly catalog: Catalog,
    private readonly desk: RequestDesk,
    private readonly flows: OpenFlows,
  ) {}

  @Post('asks')
  ask(@CurrentCaller() caller: Caller, @Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    return traced(request, async (trace) => {
      const data = readBody(request, HttpAsk);
      const ask = acceptAsk(data.id ?? crypto.randomUUID(), data, caller, this.desk.originOf(trace, !data.id));
      const answer = await this.flows.submitAsk(ask, waitMsOf(request, DEFAULT_WAIT_S), trace);
      sendReply(reply, answer.flowId ?? ask.id, answer);
    });
  }

  @Post('routes/dry')
  @HttpCode(200)
  @Header('content-type', 'application/json')
  dryRoute(@CurrentCaller() caller: Caller, @Req() request: FastifyRequest): Promise<string> {
    return traced(request, async (trace) => {
      const { text } = readBody(request, DryRouteBody);
      const modelMs = (await this.catalog.current(caller.tenant))?.settings.models.main?.timeout_ms ?? 0;
      return stringifyJson(await this.bus.ask(DryRoute, { caller, text }, trace, ROUTE_WITHIN_MS + modelMs));
    });
  }

  @Get('runs/:id')
  @Header('content-type', 'application/json')
  trail(
    @CurrentCaller() caller: Caller,
    @Param('id') id: string,
    @Query() query: unknown,
    @Req() request: FastifyRequest,
  ): Promise<string> {
    return traced(request, async (trace) =>
      stringifyJson(await this.bus.ask(GetTrail, await this.addressOf(caller, id, query), trace)),
    );
  }

  @Post('runs/:id/route')
  @HttpCode(200)
  markRoute(
    @CurrentCaller() caller: Caller,
    @Param('id') id: string,
    @Query() query: unknown,
    @Req() request: FastifyRequest,
  ): Promise<object> {
    return traced(request, async (trace) =>
      this.bus.ask(
        MarkRoute,
        { ...(await this.addressOf(caller, id, query)), ...readBody(request, MarkRouteBody) },
        trace,
      ),
    );
  }

  private async addressOf(caller: Caller, id: string, query: unknown): Promise<RunAddress> {
    const { agent = caller.agent } = parseInput(RunQuery, query);
    const anyUser = holdsScope(await this.catalog.current(caller.tenant), caller, AUDIT_SCOPE);
    return { caller, agent, id: checkedId(id), anyUser };
  }
}
