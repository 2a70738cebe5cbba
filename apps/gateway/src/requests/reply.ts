import { SECOND_MS } from '@reach/contracts';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { Reply } from './request-desk.ts';

export const DEFAULT_WAIT_S = 25;
const MAX_WAIT_S = 300;

/** From `Prefer: wait=N` (RFC 7240). */
export function waitMsOf(request: FastifyRequest, defaultSeconds: number): number {
  const seconds = /(?:^|[,;\s])wait\s*=\s*"?(\d+)/i.exec(request.headers.prefer?.toString() ?? '')?.[1];
  return Math.min(Number(seconds ?? defaultSeconds), MAX_WAIT_S) * SECOND_MS;
}

export function sendReply(reply: FastifyReply, id: string, { settled, body }: Reply): void {
  if (!settled) reply.header('location', `/v1/requests/${encodeURIComponent(id)}`);
  reply
    .code(settled ? 200 : 202)
    .type('application/json')
    .send(body);
}
