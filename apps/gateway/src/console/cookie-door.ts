import { Injectable } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import { digest } from '@reach/contracts';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { Cookies } from './cookies.ts';
import { ConsoleSessions, type Session } from './sessions.ts';

export const CSRF_HEADER = 'reach-csrf';

/**
 * Lets the page use the public API, by putting its session's token on the request. A cookie alone opens nothing:
 * another site can make a browser send it, but can neither learn nor send the header that must come with it.
 */
@Injectable()
export class CookieDoor {
  constructor(
    host: HttpAdapterHost,
    private readonly cookies: Cookies,
    private readonly sessions: ConsoleSessions,
  ) {
    host.httpAdapter.getInstance<FastifyInstance>().addHook('onRequest', (request, reply, done) => {
      if (request.headers[CSRF_HEADER] === undefined || !request.url.startsWith('/v1/')) return done();
      reply.header('cache-control', 'no-store').header('x-content-type-options', 'nosniff');
      this.sessionOf(request).then((session) => {
        if (session)
          Object.assign(request.headers, { authorization: `Bearer ${session.token}`, 'reach-tenant': session.tenant });
        done();
      }, done);
    });
  }

  async sessionOf(request: FastifyRequest): Promise<Session | undefined> {
    const session = await this.sessions.find(this.cookies.read(request, 'session'));
    // Compared as digests, so that the time it takes tells nothing.
    return session && digest(session.csrf) === digest(request.headers[CSRF_HEADER] ?? '') ? session : undefined;
  }
}
