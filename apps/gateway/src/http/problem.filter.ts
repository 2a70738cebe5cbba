import { type ArgumentsHost, Catch, type ExceptionFilter, HttpException } from '@nestjs/common';
import { Problem, PROBLEM_STATUS, tooLarge } from '@reach/contracts';
import { isTransient } from '@reach/runtime';
import { log } from '@reach/telemetry';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { STATUS_CODES } from 'node:http';

export function toProblem(error: unknown, request?: FastifyRequest): Problem {
  if (error instanceof Problem) return error;
  if (isTransient(error)) {
    return new Problem(
      'unavailable',
      "The installation can't store or look up requests right now. Send the same request again, with the same id.",
    );
  }
  const status =
    error instanceof HttpException ? error.getStatus() : ((error as { statusCode?: number }).statusCode ?? 500);
  if (status === 413) return tooLarge(request?.routeOptions.bodyLimit);
  if (status < 500) return new Problem(status === 404 ? 'not_found' : 'invalid_request', (error as Error).message);
  log.error({ err: error, route: request?.routeOptions.url }, 'a request failed');
  return new Problem('internal_error', 'The request could not be handled. The log has the cause.');
}

/** Every error leaves as RFC 9457 problem details. */
@Catch()
export class ProblemFilter implements ExceptionFilter {
  catch(error: unknown, host: ArgumentsHost): void {
    const http = host.switchToHttp();
    const { reason, message } = toProblem(error, http.getRequest());
    const status = PROBLEM_STATUS[reason];
    const reply = http.getResponse<FastifyReply>();
    if (status === 401) reply.header('www-authenticate', this.challengeFor(http.getRequest()));
    reply
      .code(status)
      .type('application/problem+json')
      .send({ title: STATUS_CODES[status], status, reason, detail: message });
  }

  protected challengeFor(_request: FastifyRequest): string {
    return 'Bearer';
  }
}
