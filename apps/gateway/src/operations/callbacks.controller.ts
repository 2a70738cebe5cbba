import { Controller, HttpCode, Param, Post, Req } from '@nestjs/common';
import { Bus } from '@reach/bus';
import { Problem, TaskCallback } from '@reach/contracts';
import { CallbackUrls } from '@reach/identity';
import type { FastifyRequest } from 'fastify';
import { traced } from '../access/routes.ts';
import { jsonBody } from '../http/server.ts';

/** Backends have no token. The signed URL that they were given stands in for one, for that one call. */
@Controller('v1/callbacks')
export class CallbacksController {
  constructor(
    private readonly bus: Bus,
    private readonly urls: CallbackUrls,
  ) {}

  @Post(':ticket')
  @HttpCode(204)
  report(@Param('ticket') ticket: string, @Req() request: FastifyRequest): Promise<void> {
    const key = this.urls.requestKeyIn(ticket);
    if (!key) throw new Problem('invalid_token', 'This callback URL was not signed by this installation.');
    const body = jsonBody(request);
    return traced(request, (trace) => this.bus.send(TaskCallback, { key, body }, trace));
  }
}
