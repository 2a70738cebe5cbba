import { Controller, Get, Param, Req } from '@nestjs/common';
import { Bus } from '@reach/bus';
import { Catalog, holdsScope, mayDecideSome } from '@reach/catalog';
import {
  ADMIN_SCOPE,
  AUDIT_SCOPE,
  type Caller,
  type Me,
  parseInput,
  Problem,
  ReadUsage,
  type SignIn,
  UsageQuery,
  type UsageReport,
} from '@reach/contracts';
import type { FastifyRequest } from 'fastify';
import { Authenticated, CurrentCaller } from '../http/token.guard.ts';
import { traced } from './routes.ts';

@Controller('v1')
@Authenticated()
export class MeController {
  constructor(
    private readonly bus: Bus,
    private readonly catalog: Catalog,
  ) {}

  @Get('me')
  async me(@CurrentCaller() caller: Caller): Promise<Me> {
    const { tenant, agent, user, roles = [], operator = false } = caller;
    const revision = await this.catalog.expect(tenant);
    const can = {
      approve: revision !== undefined && mayDecideSome(revision, caller),
      audit: holdsScope(revision, caller, AUDIT_SCOPE),
      admin: holdsScope(revision, caller, ADMIN_SCOPE),
    };
    return { tenant, agent, user, roles, operator, scopes: [...(revision?.scopesOf(caller) ?? [])].sort(), can };
  }

  @Get('usage')
  usage(@CurrentCaller() caller: Caller, @Req() request: FastifyRequest): Promise<UsageReport> {
    return traced(request, async (trace) => {
      const { tenant } = caller;
      const asked = parseInput(UsageQuery, request.query);
      const namesAnother = asked.agent !== undefined || asked.user !== undefined;
      if (namesAnother && !holdsScope(await this.catalog.expect(tenant), caller, AUDIT_SCOPE))
        throw new Problem('forbidden', `Naming an agent or a user needs the scope ${AUDIT_SCOPE}.`);
      const whose = namesAnother || caller.operator ? asked : { ...asked, agent: caller.agent, user: caller.user };
      return { ...whose, usage: await this.bus.ask(ReadUsage, { tenant, ...whose }, trace) };
    });
  }
}

/** A browser needs this before it has a token. A tenant that doesn't exist looks like one without such an issuer. */
@Controller('v1/sign-in')
export class SignInController {
  constructor(private readonly catalog: Catalog) {}

  @Get(':tenant')
  async issuers(@Param('tenant') tenant: string): Promise<SignIn> {
    const listed = (await this.catalog.current(tenant))?.settings.issuers ?? [];
    return {
      issuers: listed.flatMap(({ issuer, audience, client_id }) => (client_id ? { issuer, audience, client_id } : [])),
    };
  }
}
