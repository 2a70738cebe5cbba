import { FastifyAdapter } from '@nestjs/platform-fastify';
import { type Json, MAX_REQUEST_BYTES, parseInput, readRequestJson } from '@reach/contracts';
import type { FastifyRequest } from 'fastify';
import type { z } from 'zod';

/** The longest id, with every character percent-encoded. */
const MAX_PARAM_LENGTH = 2600;
const CLOSE_IDLE_EVERY_MS = 100;

/** Bodies reach their routes as bytes, whatever their content type, so that one parser keeps digits and checks limits. */
export function createHttpAdapter(): FastifyAdapter {
  const adapter = new FastifyAdapter({
    bodyLimit: MAX_REQUEST_BYTES,
    routerOptions: { maxParamLength: MAX_PARAM_LENGTH },
    requestTimeout: 60_000,
    forceCloseConnections: 'idle',
  });
  const server = adapter.getInstance();
  server.removeAllContentTypeParsers();
  server.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, body, done) => done(null, body));
  // Only connections that are idle now get closed, and a caller may keep any other open for longer than a stop may take.
  server.addHook('preClose', (done) => {
    const closer = setInterval(() => server.server.closeIdleConnections(), CLOSE_IDLE_EVERY_MS).unref();
    server.server.once('close', () => clearInterval(closer));
    done();
  });
  return adapter;
}

/** An empty body counts as an empty object. */
export function jsonBody(request: FastifyRequest): Json {
  const bytes = request.body as Buffer | undefined;
  return bytes?.length ? readRequestJson(bytes, request.routeOptions.bodyLimit) : {};
}

export const readBody = <T>(request: FastifyRequest, schema: z.ZodType<T>): T => parseInput(schema, jsonBody(request));
