import { Controller, Delete, Get, Header, HttpCode, Post, Req, Res } from '@nestjs/common';
import { type ConsoleSession, ConsoleSignIn, MINUTE_MS, parseInput, Problem, TenantId } from '@reach/contracts';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { toProblem } from '../http/problem.filter.ts';
import { readBody } from '../http/server.ts';
import { CookieDoor, CSRF_HEADER } from './cookie-door.ts';
import { Cookies } from './cookies.ts';
import { type Attempt, OidcClient } from './oidc.client.ts';
import { ConsoleSessions, type Session } from './sessions.ts';
import { Vault } from './vault.ts';

const SIGN_IN_MS = 10 * MINUTE_MS;

const signedOut = () => new Problem('expired_token', 'You are not signed in.');

const StartQuery = z.strictObject({
  tenant: TenantId,
  issuer: z.string(),
  client_id: z.string(),
  next: z
    .string()
    .regex(/^\/console([/?][!-~]{0,1000})?$/)
    .catch('/console'),
});

const TraceUrl = z
  .string()
  .regex(/^https?:\/\/.*\{trace_id\}/, 'REACH_TRACE_URL: must be an http or https URL with {trace_id} in it')
  .optional();

@Controller('console/auth')
export class ConsoleSignInController {
  private readonly traceUrl = parseInput(TraceUrl, process.env.REACH_TRACE_URL || undefined);

  constructor(
    private readonly cookies: Cookies,
    private readonly door: CookieDoor,
    private readonly oidc: OidcClient,
    private readonly sessions: ConsoleSessions,
    private readonly vault: Vault,
  ) {}

  @Get('session')
  @Header('cache-control', 'no-store')
  async current(@Req() request: FastifyRequest): Promise<ConsoleSession> {
    const session = await this.sessions.find(this.cookies.read(request, 'session'));
    if (!session) throw signedOut();
    return this.shown(session);
  }

  @Post('session')
  @HttpCode(200)
  async signIn(@Req() request: FastifyRequest, @Res({ passthrough: true }) reply: FastifyReply) {
    // Another site's form can't send a header, so it can't sign a visitor in as someone else.
    if (request.headers[CSRF_HEADER] === undefined) throw new Problem('forbidden', `Send the header ${CSRF_HEADER}.`);
    const body = readBody(request, ConsoleSignIn);
    const { id, session } = await ('link' in body
      ? this.sessions.open(await this.sessions.redeem(body.link))
      : this.sessions.open({ token: body.token }, body.tenant));
    this.cookies.write(reply, 'session', id);
    return this.shown(session);
  }

  @Delete('session')
  @HttpCode(204)
  async signOut(@Req() request: FastifyRequest, @Res({ passthrough: true }) reply: FastifyReply): Promise<void> {
    if (!(await this.door.sessionOf(request))) throw signedOut();
    await this.sessions.close(this.cookies.read(request, 'session') ?? '');
    this.cookies.write(reply, 'session');
  }

  @Get('start')
  start(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    return this.redirect(reply, async () => {
      const { tenant, issuer, client_id: clientId, next } = parseInput(StartQuery, request.query);
      const redirectUri = `${this.cookies.originOf(request)}/console/auth/callback`;
      const { url, attempt } = await this.oidc.begin({ tenant, issuer, clientId }, redirectUri);
      // Kept by the browser, so that strangers can't fill the store.
      this.cookies.write(
        reply,
        'sign-in',
        await this.vault.seal('sign-in', { ...attempt, next }, Date.now() + SIGN_IN_MS),
      );
      return url;
    });
  }

  @Get('callback')
  callback(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    return this.redirect(reply, async () => {
      const attempt = await this.vault.open<Attempt & { next: string }>(
        'sign-in',
        this.cookies.read(request, 'sign-in'),
      );
      if (!attempt) throw new Problem('invalid_request', 'This sign-in was begun elsewhere, or too long ago.');
      this.cookies.write(reply, 'sign-in');
      const { tenant, issuer, clientId, redirectUri, next } = attempt;
      const grant = await this.oidc.finish(attempt, new URL(request.url, redirectUri).searchParams);
      const { id } = await this.sessions.open(grant, tenant, { tenant, issuer, clientId });
      this.cookies.write(reply, 'session', id);
      return next;
    });
  }

  /** A person is looking, so a failure leads back to the sign-in page. */
  private async redirect(reply: FastifyReply, target: () => Promise<string>): Promise<void> {
    const url = await target().catch(
      (error: unknown) =>
        `/console#${new URLSearchParams({ error: toProblem(error, reply.request).message }).toString()}`,
    );
    await reply.header('cache-control', 'no-store').redirect(url, 303);
  }

  private shown({ csrf }: Session): ConsoleSession {
    return { csrf, trace_url: this.traceUrl };
  }
}
