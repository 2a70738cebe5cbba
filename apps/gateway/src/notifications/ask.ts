import type { Bus } from '@reach/bus';
import { type Question, stringifyJson } from '@reach/contracts';
import type { FastifyRequest } from 'fastify';
import { traced } from '../access/routes.ts';

/** Puts a route's question to the delivery service, in the trace of the HTTP request. */
export const askFor = <Data, Answer>(bus: Bus, request: FastifyRequest, question: Question<Data, Answer>, data: Data) =>
  traced(request, (trace) => bus.ask(question, data, trace));

export const askForJson = async <Data, Answer>(...asking: Parameters<typeof askFor<Data, Answer>>): Promise<string> =>
  stringifyJson(await askFor(...asking));
