import type { Bus } from '@reach/bus';
import { type Question, stringifyJson } from '@reach/contracts';
import { Trace } from '@reach/telemetry';
import type { FastifyRequest } from 'fastify';

/** Puts a route's question to the delivery service, in the trace of the HTTP request. */
export const askFor = <Data, Answer>(bus: Bus, request: FastifyRequest, question: Question<Data, Answer>, data: Data) =>
  Trace.start(`${request.method} ${request.routeOptions.url}`, request.headers.traceparent, 'server').around((trace) =>
    bus.ask(question, data, trace),
  );

export const askForJson = async <Data, Answer>(...asking: Parameters<typeof askFor<Data, Answer>>): Promise<string> =>
  stringifyJson(await askFor(...asking));
