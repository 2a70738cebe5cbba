import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { until } from './waiting.ts';

export interface Hit {
  method: string;
  url: string;
  headers: IncomingHttpHeaders;
  raw: string;
  body;
  at: number;
  /** How many requests to the same route were open when this one came, itself included. */
  open: number;
}

/** Return a value to answer 200 with it as JSON, or use the response to misbehave and return nothing. */
export type Route = (hit: Hit, response: ServerResponse, count: number) => unknown;

export const answer = (response: ServerResponse, status: number, body: unknown = {}, headers = {}) =>
  void response
    .writeHead(status, { 'content-type': 'application/json', ...headers })
    .end(typeof body === 'string' ? body : JSON.stringify(body));

/** A loopback backend that records what it receives. Routes and hits go by the path's first segment. */
export async function startBackend(port = 0) {
  const routes = new Map<string, Route>();
  const received = new Map<string, Hit[]>();
  const open = new Map<string, number>();
  const hits = (name: string) => received.get(name) ?? received.set(name, []).get(name);

  const server = createServer((request, response) => {
    const name = request.url.split(/[/?]/)[1];
    open.set(name, (open.get(name) ?? 0) + 1);
    response.once('close', () => open.set(name, open.get(name) - 1));
    void text(request).then(
      async (raw) => {
        const { method, url, headers } = request;
        const body = headers['content-type']?.includes('json') ? JSON.parse(raw) : undefined;
        const hit = { method, url, headers, raw, body, at: Date.now(), open: open.get(name) };
        const value = await (routes.get(name) ?? (() => ({ ok: true })))(hit, response, hits(name).push(hit));
        if (value !== undefined) answer(response, 200, value);
      },
      () => {},
    );
  });
  server.keepAliveTimeout = 120_000;
  await once(server.listen({ port, host: '127.0.0.1', backlog: 4096 }), 'listening');
  const bound = server.address().port;

  return {
    url: `http://127.0.0.1:${bound}`,
    port: bound,
    hits,
    on: (name: string, route: Route) => void routes.set(name, route),
    received: (name: string, count = 1) =>
      until(`${count} requests to /${name}`, () => hits(name).length >= count && hits(name)),
    /** Makes the route hold its answers until the returned function is called. */
    hold(name: string, value: unknown = { ok: true }) {
      const { promise, resolve } = Promise.withResolvers();
      routes.set(name, () => promise);
      return () => resolve(value);
    },
    async close() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}

/** A loopback port that nothing listens on. */
export async function closedPort(): Promise<number> {
  const backend = await startBackend();
  await backend.close();
  return backend.port;
}
