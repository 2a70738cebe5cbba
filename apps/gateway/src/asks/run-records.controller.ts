import { Controller, Get, Query, Req } from '@nestjs/common';
import { Bus } from '@reach/bus';
import {
  AUDIT_SCOPE,
  type Caller,
  ListRoutes,
  ListRuns,
  parseInput,
  type Question,
  RunsQuery,
  SuggestRoutes,
} from '@reach/contracts';
import type { FastifyRequest } from 'fastify';
import { traced } from '../access/routes.ts';
import { Authenticated, CurrentCaller } from '../http/token.guard.ts';

/** The tenant's runs, and the routes that people have judged. */
@Controller('v1')
@Authenticated(AUDIT_SCOPE)
export class RunRecordsController {
  constructor(private readonly bus: Bus) {}

  @Get('runs')
  runs(@CurrentCaller() { tenant }: Caller, @Query() query: unknown, @Req() request: FastifyRequest): Promise<object> {
    return this.ask(request, ListRuns, { tenant, ...parseInput(RunsQuery, query) });
  }

  @Get('routes')
  routes(
    @CurrentCaller() { tenant }: Caller,
    @Query() query: unknown,
    @Req() request: FastifyRequest,
  ): Promise<object> {
    return this.ask(request, ListRoutes, { tenant, ...parseInput(RunsQuery, query) });
  }

  @Get('routes/suggestions')
  suggestions(@CurrentCaller() { tenant }: Caller, @Req() request: FastifyRequest): Promise<object> {
    return this.ask(request, SuggestRoutes, { tenant });
  }

  private ask<Data, Answer>(request: FastifyRequest, question: Question<Data, Answer>, data: Data): Promise<Answer> {
    return traced(request, (trace) => this.bus.ask(question, data, trace));
  }
}
