import { Injectable } from '@nestjs/common';
import { GET_RESULT, portableAlias } from '@reach/catalog';
import {
  acceptCall,
  type Answer,
  type Caller,
  type CallRequest,
  HttpCall,
  Identifier,
  isObject,
  isPending,
  MCP_WAIT_MS,
  parseInput,
  parseStored,
  Problem,
  RouteCall,
} from '@reach/contracts';
import type { Trace } from '@reach/telemetry';
import { RequestDesk } from '../requests/request-desk.ts';
import { OpenFlows } from './open-flows.ts';

/** What a look-up keeps of the wait for its own way through the services. */
const LOOK_UP_MS = 750;

export interface McpCall {
  name: string;
  arguments?: unknown;
  _meta?: Record<string, unknown>;
}

/** One HTTP request to /mcp. */
export interface Exchange {
  caller: Caller;
  receivedAt: number;
  /** From the header `reach-session`, for clients that can't set `_meta`. */
  session?: string;
  traceparent?: string;
}

const awaitedBy = ({ tool, arguments: args }: CallRequest): string | undefined =>
  portableAlias(tool) === portableAlias(GET_RESULT.manifest.name) && isObject(args)
    ? Identifier.safeParse(args.request_id).data
    : undefined;

/** Turns MCP's tool calls into requests. */
@Injectable()
export class McpCalls {
  constructor(
    private readonly desk: RequestDesk,
    private readonly flows: OpenFlows,
  ) {}

  /** The JSON-RPC id is no request id: a client that sends a call again gives it a new one. */
  async answer({ name, arguments: args, _meta = {} }: McpCall, exchange: Exchange, trace: Trace): Promise<Answer> {
    const data = parseInput(HttpCall, {
      tool: name,
      arguments: args,
      id: _meta['agent-reach/id'],
      session: _meta['agent-reach/session'] ?? exchange.session,
      idempotency_key: _meta['agent-reach/idempotency_key'],
    });
    const origin = { ...this.desk.originOf(trace, !data.id), via: 'mcp' as const };
    const request = acceptCall(data.id ?? crypto.randomUUID(), data, exchange.caller, origin);
    const leftMs = () => exchange.receivedAt + MCP_WAIT_MS - Date.now();

    // A model asks again at once, so waiting here saves it turns.
    const awaited = awaitedBy(request);
    if (awaited) {
      await this.desk.lookUp(exchange.caller, awaited, leftMs() - LOOK_UP_MS).catch((error: unknown) => {
        if (!(error instanceof Problem)) throw error;
      });
    }
    const flowId = await this.flows.idFor(request);
    const submission = { event: RouteCall, request: { ...request, id: flowId ?? request.id } };
    const answer = parseStored<Answer>((await this.desk.submit(submission, leftMs(), trace)).body);
    if (awaited || flowId === request.id) await this.flows.noteSeen(answer);
    const isResend = submission.request.id !== request.id;
    return isResend && !isPending(answer) ? { ...answer, replayed: true } : answer;
  }
}
