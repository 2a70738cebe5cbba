import {
  createMcpHandler,
  type McpHttpHandler,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  type ServerContext,
  type Tool,
} from '@modelcontextprotocol/server';
import { CALL_TOOL, isPending, PROBLEM_STATUS } from '@reach/contracts';
import { log, Trace } from '@reach/telemetry';
import manifest from '../../../../package.json' with { type: 'json' };
import { toProblem } from '../http/problem.filter.ts';
import type { Listings } from '../tools/listings.ts';
import type { Exchange, McpCalls } from './mcp-calls.ts';
import { forSdk, toolResultOf } from './tool-result.rules.ts';

const PROGRESS_EVERY_MS = 500;

const INSTRUCTIONS =
  'Each result has a status. A call that is running or awaiting_approval goes on by itself, and one that is unknown ' +
  'may have happened: never send these again. Call reach_get_result with the request_id instead.';

/** The SDK would pass any error's own text on to the client. */
function asProtocolError(error: unknown): never {
  if (error instanceof ProtocolError) throw error;
  const { reason, message } = toProblem(error);
  const code = PROBLEM_STATUS[reason] < 500 ? ProtocolErrorCode.InvalidParams : ProtocolErrorCode.InternalError;
  throw new ProtocolError(code, message, { reason });
}

/** Tells a client that asked for progress how many seconds have passed. Returns the function that stops it. */
function reportProgress({ mcpReq }: ServerContext): () => void {
  const progressToken = mcpReq._meta?.progressToken;
  if (progressToken === undefined) return () => {};
  let reports = 0;
  const report = () => {
    const params = { progressToken, progress: (reports++ * PROGRESS_EVERY_MS) / 1000, message: 'running' };
    // It fails only if the client has gone.
    mcpReq.notify({ method: 'notifications/progress', params }).catch(() => {});
  };
  report();
  const timer = setInterval(report, PROGRESS_EVERY_MS);
  return () => clearInterval(timer);
}

function serverFor(exchange: Exchange, listings: Listings, calls: McpCalls): Server {
  const server = new Server(
    { name: manifest.name, title: 'Agent-Reach', version: manifest.version },
    { capabilities: { tools: {} }, instructions: INSTRUCTIONS },
  );
  const traced = <T>(name: string, { mcpReq }: ServerContext, work: (trace: Trace) => Promise<T>) => {
    const parent = mcpReq._meta?.traceparent;
    return Trace.start(name, typeof parent === 'string' ? parent : exchange.traceparent, 'server')
      .around(work)
      .catch(asProtocolError);
  };

  server.setRequestHandler('tools/list', (_request, context) =>
    traced('tools/list', context, async (trace) => {
      const { tools } = await listings.list({ caller: exchange.caller, frequent: false }, 'mcp', trace);
      return { tools: forSdk(tools as Tool[]) };
    }),
  );

  server.setRequestHandler('tools/call', ({ params }, context) =>
    traced('tools/call', context, async (trace) => {
      const answer = await calls.answer(params, context.mcpReq.id, exchange, trace).finally(reportProgress(context));
      // A wrong name inside the wrapper is a wrong argument, which the model should read.
      if (!isPending(answer) && answer.error?.type === 'unknown_tool' && params.name !== CALL_TOOL) {
        throw new ProtocolError(ProtocolErrorCode.InvalidParams, answer.error.message);
      }
      return toolResultOf(answer);
    }),
  );
  return server;
}

/** Serves the 2026-07-28 revision and the 2025 ones. Nothing is kept between requests, so any replica can answer. */
export const createHandler = (listings: Listings, calls: McpCalls): McpHttpHandler =>
  createMcpHandler(({ authInfo }) => serverFor(authInfo?.extra?.exchange as Exchange, listings, calls), {
    onerror: (err) => log.debug({ err }, 'an MCP request was refused'),
  });
