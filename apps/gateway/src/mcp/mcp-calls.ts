import { Injectable } from '@nestjs/common';
import { Bus } from '@reach/bus';
import { GET_RESULT, portableAlias } from '@reach/catalog';
import {
  acceptCall,
  type Answer,
  type Caller,
  type CallRequest,
  HttpCall,
  Identifier,
  isObject,
  MarkUnseen,
  MCP_WAIT_MS,
  parseInput,
  parseStored,
  Problem,
} from '@reach/contracts';
import { Lifecycle } from '@reach/runtime';
import type { Trace } from '@reach/telemetry';
import { OpenFlows } from '../requests/open-flows.ts';
import { RequestDesk } from '../requests/request-desk.ts';
import { Departures } from './departures.ts';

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
  /** Resolves when the response has ended or its connection has closed. */
  closed: Promise<unknown>;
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
    private readonly departures: Departures,
    private readonly bus: Bus,
    private readonly lifecycle: Lifecycle,
  ) {}

  /** The JSON-RPC id is no request id: a client that sends a call again gives it a new one. */
  async answer(
    { name, arguments: args, _meta = {} }: McpCall,
    rpcId: string | number,
    exchange: Exchange,
    trace: Trace,
  ): Promise<Answer> {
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
    let isGone = false;
    const noteGone = () => {
      isGone = true;
      if (origin.withoutId) this.markUnseen(request, trace);
    };
    const submitted = this.flows.submit(request, leftMs(), trace);
    const { body, flowId } = await this.departures.during(exchange, rpcId, submitted, noteGone);
    const answer = parseStored<Answer>(body);
    // Again, because the write may not have reached the ledger when its client left.
    if (isGone) noteGone();
    else if (awaited || flowId === request.id) await this.flows.noteSeen(answer);
    return answer;
  }

  private markUnseen({ caller, id }: CallRequest, trace: Trace): void {
    this.lifecycle.spawn('marking a write as unseen', this.bus.ask(MarkUnseen, { caller, id }, trace));
  }
}
