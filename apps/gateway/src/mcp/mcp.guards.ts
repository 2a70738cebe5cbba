import { type CanActivate, Catch, type ExecutionContext, Injectable } from '@nestjs/common';
import { Problem } from '@reach/contracts';
import { CallbackUrls } from '@reach/identity';
import type { FastifyRequest } from 'fastify';
import { ProblemFilter } from '../http/problem.filter.ts';
import { addressesOf, isOwnOrigin, tenantIn } from './addresses.ts';

/** Runs before the token is checked. */
@Injectable()
export class OriginGuard implements CanActivate {
  constructor(private readonly urls: CallbackUrls) {}

  canActivate(context: ExecutionContext): boolean {
    const request = context.switchToHttp().getRequest<FastifyRequest>();
    const { origin } = request.headers;
    if (origin !== undefined && !isOwnOrigin(origin, this.urls.publicUrl)) {
      throw new Problem('forbidden', 'Pages of this origin may not use /mcp.');
    }
    // An issuer's token may name no tenant, and a stock client can send no header that does.
    request.headers['reach-tenant'] = tenantIn(request) ?? request.headers['reach-tenant'];
    return true;
  }
}

/** A refusal for want of a token says where to learn how to get one. */
@Catch()
export class SignInFilter extends ProblemFilter {
  constructor(private readonly urls: CallbackUrls) {
    super();
  }

  protected override challengeFor(request: FastifyRequest): string {
    const { metadata } = addressesOf(request, this.urls.publicUrl);
    const error = request.headers.authorization ? 'error="invalid_token", ' : '';
    return `Bearer ${error}resource_metadata=${JSON.stringify(metadata)}`;
  }
}
