import { Controller, Get, Header, HttpCode, Post, Query, Req } from '@nestjs/common';
import {
  acceptCall,
  type Answer,
  type Caller,
  parseInput,
  parseStored,
  requestIdOf,
  stringifyJson,
  ToolCallsBody,
  toolCallsIn,
  toolMessages,
  ToolsQuery,
} from '@reach/contracts';
import type { FastifyRequest } from 'fastify';
import { traced } from '../access/routes.ts';
import { readBody } from '../http/server.ts';
import { Authenticated, CurrentCaller } from '../http/token.guard.ts';
import { OpenFlows } from '../requests/open-flows.ts';
import { DEFAULT_WAIT_S, waitMsOf } from '../requests/reply.ts';
import { RequestDesk } from '../requests/request-desk.ts';
import { Listings } from './listings.ts';

/** Both ends of a model's tool loop, in its provider's format. */
@Controller('v1')
@Authenticated()
export class ToolsController {
  constructor(
    private readonly listings: Listings,
    private readonly desk: RequestDesk,
    private readonly flows: OpenFlows,
  ) {}

  @Get('tools')
  @Header('content-type', 'application/json')
  list(@CurrentCaller() caller: Caller, @Query() query: unknown, @Req() request: FastifyRequest): Promise<string> {
    const { format, compact, strict } = parseInput(ToolsQuery, query);
    return traced(request, async (trace) =>
      stringifyJson(await this.listings.list({ caller, compact, frequent: format !== 'mcp' }, format, trace, strict)),
    );
  }

  @Post('tool-calls')
  @HttpCode(200)
  @Header('content-type', 'application/json')
  run(@CurrentCaller() caller: Caller, @Req() request: FastifyRequest): Promise<string> {
    const { format, message, id, session } = readBody(request, ToolCallsBody);
    const turn = id ?? crypto.randomUUID();
    const waitMs = waitMsOf(request, DEFAULT_WAIT_S);
    return traced(request, async (trace) => {
      const answered = await Promise.all(
        toolCallsIn(format, message).map(async (call, index) => {
          const data = { tool: call.name, arguments: call.arguments, session };
          const accepted = acceptCall(requestIdOf(turn, call, index), data, caller, this.desk.originOf(trace, !id));
          const { body } = await this.flows.submit(accepted, waitMs, trace);
          return { call, answer: parseStored<Answer>(body) };
        }),
      );
      return stringifyJson({ messages: toolMessages(format, answered), results: answered.map(({ answer }) => answer) });
    });
  }
}
