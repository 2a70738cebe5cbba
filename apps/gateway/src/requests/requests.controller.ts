import { Controller, Get, Header, Param, Post, Req, Res } from '@nestjs/common';
import { acceptCall, type Caller, eventData, HttpCall, Problem } from '@reach/contracts';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { traced } from '../access/routes.ts';
import { readBody } from '../http/server.ts';
import { Authenticated, CurrentCaller } from '../http/token.guard.ts';
import { OpenFlows } from './open-flows.ts';
import { DEFAULT_WAIT_S, sendReply, waitMsOf } from './reply.ts';
import { checkedId, RequestDesk } from './request-desk.ts';

const CompiledCall = z.compile(HttpCall);

@Controller('v1')
@Authenticated()
export class RequestsController {
  constructor(
    private readonly desk: RequestDesk,
    private readonly flows: OpenFlows,
  ) {}

  @Post('calls')
  call(@CurrentCaller() caller: Caller, @Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    return traced(request, async (trace) => {
      const data = readBody(request, CompiledCall);
      const call = acceptCall(data.id ?? crypto.randomUUID(), data, caller, this.desk.originOf(trace, !data.id));
      const answer = await this.flows.submit(call, waitMsOf(request, DEFAULT_WAIT_S), trace);
      sendReply(reply, answer.flowId ?? call.id, answer);
    });
  }

  @Get('requests/:id')
  async find(
    @CurrentCaller() caller: Caller,
    @Param('id') id: string,
    @Req() request: FastifyRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    sendReply(reply, id, await this.desk.lookUp(caller, checkedId(id), waitMsOf(request, 0)));
  }

  @Get('requests/:id/resolution')
  @Header('content-type', 'application/json')
  async resolution(@CurrentCaller() caller: Caller, @Param('id') id: string): Promise<string> {
    const state = await this.desk.stateOf(caller, checkedId(id));
    if (!state.resolution) throw new Problem('not_found', 'The request has no resolution.');
    return eventData(state.resolution);
  }
}
