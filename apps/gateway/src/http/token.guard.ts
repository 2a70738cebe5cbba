import {
  applyDecorators,
  type CanActivate,
  createParamDecorator,
  type ExecutionContext,
  Injectable,
  SetMetadata,
  UseGuards,
} from '@nestjs/common';
import { Catalog, holdsScope } from '@reach/catalog';
import { type Caller, Problem } from '@reach/contracts';
import { Tokens } from '@reach/identity';
import type { FastifyRequest } from 'fastify';

type AuthenticatedRequest = FastifyRequest & { caller: Caller };

const SCOPE = Symbol('scope');

@Injectable()
export class TokenGuard implements CanActivate {
  constructor(
    private readonly tokens: Tokens,
    private readonly catalog: Catalog,
  ) {}

  canActivate(context: ExecutionContext): Promise<boolean> {
    const scope = Reflect.getMetadata(SCOPE, context.getClass()) as string | undefined;
    return this.admit(context.switchToHttp().getRequest(), scope);
  }

  /** Throws a Problem for a request that may not come in. It needs only the headers. */
  async admit(request: FastifyRequest & { caller?: Caller }, scope?: string): Promise<true> {
    const { authorization, 'reach-tenant': tenant = (request.params as { tenant?: string }).tenant } = request.headers;
    const caller = (request.caller = await this.tokens.authenticate(authorization, Date.now(), tenant?.toString()));
    // An operator may name a tenant that doesn't exist yet, to publish its first catalog.
    if (scope && caller.operator) return true;

    const revision = await this.catalog.expect(caller.tenant);
    if (!revision) throw new Problem('wrong_tenant', `There is no tenant "${caller.tenant}".`);
    if (scope && !holdsScope(revision, caller, scope)) {
      const lacksUser = revision.scopesOf(caller).has(scope);
      throw new Problem(
        'forbidden',
        `This needs the scope ${scope}${lacksUser ? ' and a token that names a user' : ''}.`,
      );
    }
    return true;
  }
}

/** Every route of the controller needs a token, and that the token holds the scope if one is named. */
export const Authenticated = (scope?: string): ClassDecorator =>
  applyDecorators(SetMetadata(SCOPE, scope), UseGuards(TokenGuard));

export const CurrentCaller = createParamDecorator(
  (_data: unknown, context: ExecutionContext) => context.switchToHttp().getRequest<AuthenticatedRequest>().caller,
);
