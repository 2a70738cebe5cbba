import { isObject, MAX_REQUEST_BYTES, MAX_REQUEST_NESTING, parseJsonBytes, stringifyJson } from '@reach/contracts';
import { hash, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { type ToolContext, type ToolDefinition, ToolError } from './define-tool.ts';
import { manifestOf } from './manifest.ts';

export interface ServeOptions {
  /** The secret that the backend's `auth` names. Whoever has it can call the tools ungoverned. A function allows rotation. */
  token: string | undefined | (() => string | string[] | Promise<string | string[]>);
  /** By default 0, which takes a free one. */
  port?: number;
  /** By default 127.0.0.1. */
  host?: string;
  /** For what a tool throws, other than ToolError. By default it is printed. */
  onError?: (error: unknown, tool?: string) => void;
}

export interface ToolServer {
  url: string;
  /** Waits for the calls under way. */
  close(): Promise<void>;
}

type Reply = [status: number, body: unknown];

/** A request, with room for injected arguments and the caller. */
const MAX_BODY_BYTES = 2 * MAX_REQUEST_BYTES;

const sameText = (a: string, b: string) => timingSafeEqual(hash('sha256', a, 'buffer'), hash('sha256', b, 'buffer'));

async function call(tool: ToolDefinition, request: IncomingMessage, signal: AbortSignal): Promise<Reply> {
  if (!(Number(request.headers['content-length']) <= MAX_BODY_BYTES)) return [413, { error: 'too_large' }];
  const body = await buffer(request)
    .then((bytes) => parseJsonBytes(bytes, MAX_REQUEST_NESTING + 1))
    .catch(() => undefined);
  if (!isObject(body)) return [400, { error: 'invalid_json' }];
  const { arguments: given, ...context } = body;
  const args = await tool.input.safeParseAsync(given);
  if (!args.success) return [400, { error: 'invalid_arguments', issues: args.error.issues }];

  const traceparent = request.headers.traceparent?.toString();
  const output = await tool.run(args.data, { ...(context as unknown as ToolContext), traceparent, signal });
  if (!tool.output) return [200, output];
  // A write has happened by now, so an output that doesn't fit must not pass for a failure, nor be shown unfiltered.
  const fitted = await tool.output.safeParseAsync(output);
  if (!fitted.success) console.error(`The output of ${tool.name} does not fit its schema:`, fitted.error.issues);
  return [200, fitted.data];
}

/** Serves the tools to Agent-Reach, and their manifests to `reach import functions`. */
export async function serveTools(tools: ToolDefinition[], options: ServeOptions): Promise<ToolServer> {
  const {
    token,
    port = 0,
    host = '127.0.0.1',
    onError = (error, name) => console.error(`${name} failed:`, error),
  } = options;
  if (!token) throw new Error('serveTools needs a token: the secret that Agent-Reach calls with.');
  const paths = new Map<string, ToolDefinition>();
  for (const tool of tools) {
    if (paths.has(`/tools/${tool.name}`)) throw new Error(`Two tools are named ${tool.name}.`);
    paths.set(`/tools/${tool.name}`, tool);
  }

  async function route(request: IncomingMessage, signal: AbortSignal): Promise<Reply> {
    const { method, url = '', headers } = request;
    const tool = paths.get(url);
    try {
      const accepted = [typeof token === 'function' ? await token() : (token ?? [])].flat().filter(Boolean);
      if (!accepted.some((one) => sameText(`Bearer ${one.trim()}`, headers.authorization ?? '')))
        return [401, { error: 'unauthorized' }];
      if (method === 'GET' && url === '/tools') return [200, tools.map((one) => manifestOf(one, 'functions'))];
      if (method === 'GET') return [200, {}];
      return tool && method === 'POST' ? await call(tool, request, signal) : [400, { error: 'no_such_tool' }];
    } catch (error) {
      if (error instanceof ToolError) return [422, { error: error.type, message: error.message }];
      onError(error, tool?.name);
      return [500, { error: 'internal_error' }];
    }
  }

  const server = createServer((request, response) => {
    const left = new AbortController();
    response.once('close', () => response.writableEnded || left.abort());
    route(request, left.signal)
      .then(([status, body]) => {
        const text = stringifyJson(body ?? null);
        response.writeHead(status, { 'content-type': 'application/json' }).end(text);
      })
      .catch((error: unknown) => {
        onError(error, request.url);
        response.writeHead(500).end();
      });
  });
  await once(server.listen(port, host), 'listening');
  return {
    url: `http://${host.includes(':') ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    close: () => server[Symbol.asyncDispose](),
  };
}
