import { Controller, Delete, Get, Param, Req } from '@nestjs/common';
import { Bus } from '@reach/bus';
import {
  ADMIN_SCOPE,
  adminAction,
  type Caller,
  ListStops,
  Name,
  parseInput,
  Problem,
  RecordAudit,
  ResetQuery,
  ResetStops,
  type Stops,
} from '@reach/contracts';
import type { FastifyRequest } from 'fastify';
import { Authenticated, CurrentCaller } from '../http/token.guard.ts';
import { traced } from './routes.ts';

@Controller('v1/stops')
@Authenticated(ADMIN_SCOPE)
export class StopsController {
  constructor(private readonly bus: Bus) {}

  @Get()
  list(@CurrentCaller() { tenant }: Caller, @Req() request: FastifyRequest): Promise<Stops> {
    return traced(request, async (trace) => ({ stops: await this.bus.ask(ListStops, { tenant }, trace) }));
  }

  @Delete(':agent')
  reset(
    @CurrentCaller() caller: Caller,
    @Param('agent') agent: string,
    @Req() request: FastifyRequest,
  ): Promise<Stops> {
    return traced(request, async (trace) => {
      const which = { agent: parseInput(Name, agent), ...parseInput(ResetQuery, request.query) };
      const stops = await this.bus.ask(ResetStops, { tenant: caller.tenant, ...which }, trace);
      if (!stops.length) throw new Problem('not_found', `No such stop-loss is in force for the agent "${agent}".`);
      await this.bus.send(RecordAudit, adminAction(caller, 'reset-stop-loss', which), trace);
      return { stops };
    });
  }
}
