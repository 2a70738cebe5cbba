import { Injectable } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import { MAX_CATALOG_BODY_BYTES } from '@reach/contracts';
import { Tokens } from '@reach/identity';
import type { FastifyInstance, FastifyRequest } from 'fastify';

/** Lets a catalog or an OpenAPI document past the limit on requests, but reads none without a sound token. */
@Injectable()
export class LargeBodies {
  constructor(host: HttpAdapterHost, tokens: Tokens) {
    const authenticate = async ({ headers }: FastifyRequest) => {
      await tokens.authenticate(headers.authorization, Date.now(), headers['reach-tenant']?.toString());
    };
    host.httpAdapter.getInstance<FastifyInstance>().addHook('onRoute', (route) => {
      if (route.method === 'POST' && route.url.startsWith('/v1/catalog/'))
        Object.assign(route, { bodyLimit: MAX_CATALOG_BODY_BYTES, onRequest: authenticate });
    });
  }
}
