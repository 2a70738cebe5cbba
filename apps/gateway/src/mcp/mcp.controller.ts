import type { McpHttpHandler } from '@modelcontextprotocol/server';
import { Controller, Get, Post, Req, Res, UseFilters, UseGuards } from '@nestjs/common';
import { type Caller, type Json, Problem, PROBLEM_STATUS } from '@reach/contracts';
import { Lifecycle } from '@reach/runtime';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { jsonBody } from '../http/server.ts';
import { Authenticated, CurrentCaller } from '../http/token.guard.ts';
import { Listings } from '../tools/listings.ts';
import { tenantIn } from './addresses.ts';
import { Departures } from './departures.ts';
import { type Exchange, McpCalls } from './mcp-calls.ts';
import { OriginGuard, SignInFilter } from './mcp.guards.ts';

const PARSE_ERROR = -32_700;
const SERVER_ERROR = -32_000;

const rpcError = (status: number, code: number, message: string): Response =>
  Response.json({ jsonrpc: '2.0', id: null, error: { code, message } }, { status });

@Controller('mcp')
@UseFilters(SignInFilter)
@Authenticated()
@UseGuards(OriginGuard)
export class McpController {
  private handler?: Promise<McpHttpHandler>;

  constructor(
    private readonly listings: Listings,
    private readonly calls: McpCalls,
    private readonly departures: Departures,
    private readonly lifecycle: Lifecycle,
  ) {}

  @Post(['', ':tenant'])
  async serve(@CurrentCaller() caller: Caller, @Req() request: FastifyRequest, @Res() reply: FastifyReply) {
    if ((tenantIn(request) ?? caller.tenant) !== caller.tenant) {
      throw new Problem('wrong_tenant', 'The token is for another tenant than this address.');
    }
    // Such a stream never ends by itself, and would hold up a stop.
    if (request.headers['mcp-method'] === 'subscriptions/listen') {
      reply.raw.once(
        'close',
        this.lifecycle.onStop(() => reply.raw.destroy()),
      );
    }
    void reply.send(await this.respond(caller, request, reply));
  }

  /** Clients of the 2025 revisions try to open a stream, and take this status to mean that there is none. */
  @Get(['', ':tenant'])
  stream(@Res() reply: FastifyReply): void {
    void reply.header('allow', 'POST').send(rpcError(405, SERVER_ERROR, 'Use POST.'));
  }

  private async respond(caller: Caller, request: FastifyRequest, reply: FastifyReply): Promise<Response> {
    const { traceparent, 'reach-session': session } = request.headers as Record<string, string | undefined>;
    const closed = new Promise((resolve) => reply.raw.once('close', resolve));
    const exchange: Exchange = { caller, receivedAt: Date.now(), session, traceparent, closed };
    let parsedBody: Json;
    try {
      parsedBody = jsonBody(request);
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      return rpcError(PROBLEM_STATUS[error.reason], PARSE_ERROR, error.message);
    }
    this.departures.overhear(parsedBody, exchange);
    this.handler ??= import('./mcp-server.ts').then(({ createHandler }) => createHandler(this.listings, this.calls));
    const headers = Object.entries(request.headers).flatMap(([name, value]): [string, string][] =>
      value === undefined ? [] : [[name, value.toString()]],
    );
    return (await this.handler).fetch(new Request('http://gateway/mcp', { method: 'POST', headers }), {
      parsedBody,
      authInfo: { token: '', clientId: caller.agent, scopes: [], extra: { exchange } },
    });
  }
}
