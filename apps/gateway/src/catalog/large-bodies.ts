import { Injectable } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import { ADMIN_SCOPE, MAX_CATALOG_BODY_BYTES } from '@reach/contracts';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { TokenGuard } from '../http/token.guard.ts';

/** Lets a catalog or an OpenAPI document past the limit on requests, but reads none without the admin scope. */
@Injectable()
export class LargeBodies {
  constructor(host: HttpAdapterHost, guard: TokenGuard) {
    const onRequest = (request: FastifyRequest) => guard.admit(request, ADMIN_SCOPE);
    host.httpAdapter.getInstance<FastifyInstance>().addHook('onRoute', (route) => {
      if (route.method === 'POST' && route.url.startsWith('/v1/catalog/'))
        Object.assign(route, { bodyLimit: MAX_CATALOG_BODY_BYTES, onRequest });
    });
  }
}
