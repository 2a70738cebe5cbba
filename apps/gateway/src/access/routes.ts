import { applyDecorators, Header, HttpCode } from '@nestjs/common';
import { Trace } from '@reach/telemetry';
import type { FastifyRequest } from 'fastify';

/** For a route that returns JSON as text, to keep the digits of long integers. What it shows must not be cached. */
export const JsonText = (): MethodDecorator =>
  applyDecorators(HttpCode(200), Header('content-type', 'application/json'), Header('cache-control', 'no-store'));

export const traced = <T>(request: FastifyRequest, work: (trace: Trace) => Promise<T>): Promise<T> =>
  Trace.start(`${request.method} ${request.routeOptions.url}`, request.headers.traceparent, 'server').around(work);
