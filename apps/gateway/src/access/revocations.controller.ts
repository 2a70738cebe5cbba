import { Controller, Get, HttpCode, type OnApplicationBootstrap, Post, Req } from '@nestjs/common';
import { Bus } from '@reach/bus';
import {
  ADMIN_SCOPE,
  adminAction,
  type Caller,
  HOUR_MS,
  nameOf,
  Problem,
  RecordAudit,
  RevocationBody,
  type ShownRevocation,
} from '@reach/contracts';
import { type Revocation, Tokens } from '@reach/identity';
import { Lifecycle } from '@reach/runtime';
import type { FastifyRequest } from 'fastify';
import { readBody } from '../http/server.ts';
import { Authenticated, CurrentCaller } from '../http/token.guard.ts';
import { traced } from './routes.ts';

const shown = ({ kind, subject, by, reason, at }: Revocation): ShownRevocation => ({
  kind,
  subject,
  by,
  reason: reason ?? undefined,
  time: at.toISOString(),
});

@Controller('v1/revocations')
@Authenticated(ADMIN_SCOPE)
export class RevocationsController implements OnApplicationBootstrap {
  constructor(
    private readonly bus: Bus,
    private readonly tokens: Tokens,
    private readonly lifecycle: Lifecycle,
  ) {}

  onApplicationBootstrap(): void {
    this.lifecycle.every('the retention of revocations', HOUR_MS, () => this.tokens.revocations.deleteOld());
  }

  @Get()
  async list(@CurrentCaller() { tenant }: Caller): Promise<{ revocations: ShownRevocation[] }> {
    return { revocations: (await this.tokens.revocations.list(tenant)).map(shown) };
  }

  @Post()
  @HttpCode(200)
  revoke(@CurrentCaller() caller: Caller, @Req() request: FastifyRequest): Promise<ShownRevocation> {
    return traced(request, async (trace) => {
      const { tenant } = caller;
      const { reason = null, ...target } = readBody(request, RevocationBody);
      const { kind, subject, until } = await this.subjectOf(tenant, target);
      const revocation = { tenant, kind, subject, until, reason, by: nameOf(caller), at: new Date() };
      await this.tokens.revocations.add(revocation);
      await this.bus.send(RecordAudit, adminAction(caller, 'revoke', { kind, subject, reason }), trace);
      return shown(revocation);
    });
  }

  private async subjectOf(
    tenant: string,
    body: RevocationBody,
  ): Promise<Pick<Revocation, 'kind' | 'subject' | 'until'>> {
    if (body.user) return { kind: 'user', subject: body.user, until: null };
    if (body.agent) return { kind: 'agent', subject: body.agent, until: null };
    const token = await this.tokens.inspect(`Bearer ${body.token}`, tenant).catch((error: unknown) => {
      if (!(error instanceof Problem)) throw error;
    });
    if (token?.caller.tenant !== tenant) throw new Problem('invalid_request', "token: is not one of this tenant's");
    return { kind: 'token', subject: token.digest, until: new Date(token.expires) };
  }
}
