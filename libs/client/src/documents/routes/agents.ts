import {
  EventsQuery,
  HttpAsk,
  HttpCall,
  Resolution,
  Result,
  ToolCallsAnswer,
  ToolCallsBody,
  ToolList,
  ToolsQuery,
} from '@reach/contracts';
import { z } from 'zod';
import { AnyObject, type Route, type Routes } from '../route.ts';

export const requests: Routes = {
  'POST /v1/calls': { summary: 'Call a tool', body: HttpCall, answer: Result, waits: 'progress' },
  'POST /v1/asks': { summary: 'Ask in plain words', body: HttpAsk, answer: Result, waits: 'progress' },
  'GET /v1/requests/{id}': { summary: 'See how a request stands', answer: Result, waits: 'progress' },
  'GET /v1/requests/{id}/resolution': { summary: 'See what became of an unknown write', answer: Resolution },
  'GET /v1/requests/{id}/events': {
    summary: 'Follow a request as the server-sent events `progress`, `result` and `resolution`',
    query: EventsQuery,
    answer: 'text/event-stream',
    also: { 204: 'Last-Event-ID names the last event' },
  },
  'GET /v1/tools': { summary: "List the caller's tools in a provider's format", query: ToolsQuery, answer: ToolList },
  'POST /v1/tool-calls': {
    summary: "Make the calls in a model's message, and get the messages that answer them",
    body: ToolCallsBody,
    answer: ToolCallsAnswer,
    waits: true,
  },
};

const JsonRpc = z.looseObject({ jsonrpc: z.literal('2.0') });

const exchange: Route = {
  summary: 'MCP over streamable HTTP; the answer may also be a stream of events',
  body: JsonRpc,
  answer: JsonRpc,
  also: { 202: 'A notification was taken', 400: 'A JSON-RPC error' },
};

const metadata: Route = {
  summary: 'Where MCP clients sign in (RFC 9728)',
  scope: false,
  answer: z.object({ resource: z.string(), authorization_servers: z.array(z.string()).optional() }),
};

export const mcp: Routes = {
  'POST /mcp': exchange,
  'POST /mcp/{tenant}': exchange,
  'GET /.well-known/oauth-protected-resource/mcp': metadata,
  'GET /.well-known/oauth-protected-resource/mcp/{tenant}': metadata,
};

const health = {
  scope: false,
  answer: z.object({ status: z.literal('ok') }),
  also: { 503: 'Names what fails' },
} as const;

export const service: Routes = {
  'GET /healthz': { summary: 'Whether the process is alive', ...health },
  'GET /readyz': { summary: 'Whether the process can serve', ...health },
  'GET /openapi.json': { summary: 'This document', scope: false, answer: AnyObject },
  'GET /asyncapi.json': { summary: 'The description of the Kafka topics', scope: false, answer: AnyObject },
};
