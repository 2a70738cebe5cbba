import { Controller, Get, Query } from '@nestjs/common';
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
import { Trace } from '@reach/telemetry';
import { Authenticated, CurrentCaller } from '../http/token.guard.ts';

/** The tenant's runs, and the routes that people have judged. */
@Controller('v1')
@Authenticated(AUDIT_SCOPE)
export class RunRecordsController {
  constructor(private readonly bus: Bus) {}

  @Get('runs')
  runs(@CurrentCaller() { tenant }: Caller, @Query() query: unknown): Promise<object> {
    return this.ask(ListRuns, { tenant, ...parseInput(RunsQuery, query) });
  }

  @Get('routes')
  routes(@CurrentCaller() { tenant }: Caller, @Query() query: unknown): Promise<object> {
    return this.ask(ListRoutes, { tenant, ...parseInput(RunsQuery, query) });
  }

  @Get('routes/suggestions')
  suggestions(@CurrentCaller() { tenant }: Caller): Promise<object> {
    return this.ask(SuggestRoutes, { tenant });
  }

  private ask<Data, Answer>(question: Question<Data, Answer>, data: Data): Promise<Answer> {
    return Trace.start(question.pattern, undefined, 'server').around((trace) => this.bus.ask(question, data, trace));
  }
}
