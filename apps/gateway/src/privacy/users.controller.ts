import { Controller, Delete, Get, Req, Res } from '@nestjs/common';
import { Bus } from '@reach/bus';
import {
  ADMIN_SCOPE,
  adminAction,
  type Caller,
  eraseUser,
  exportUser,
  isoTime,
  type Json,
  type JsonObject,
  MINUTE_MS,
  parseInput,
  type Person,
  Problem,
  RecordAudit,
  type ServiceName,
  SERVICES,
  stringifyJson,
  type UserErasure,
  UserPath,
} from '@reach/contracts';
import { isTransient } from '@reach/runtime';
import { log, type Trace } from '@reach/telemetry';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { traced } from '../access/routes.ts';
import { Authenticated, CurrentCaller } from '../http/token.guard.ts';
import { OwnUserData } from './own-user-data.ts';

const ANSWER_WITHIN_MS = MINUTE_MS;

/** All that the services hold about one user of the caller's tenant. */
@Controller('v1/users/:user')
@Authenticated(ADMIN_SCOPE)
export class UsersController {
  constructor(
    private readonly bus: Bus,
    private readonly own: OwnUserData,
  ) {}

  @Get()
  async export(
    @CurrentCaller() caller: Caller,
    @Req() request: FastifyRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const person = { tenant: caller.tenant, ...parseInput(UserPath, request.params) };
    const services = await this.askAll(request, caller, 'export-user', person, (service, trace) =>
      service === 'gateway' ? this.own.export(person) : this.allPages(service, person, trace),
    );
    reply
      .type('application/json')
      .header('cache-control', 'no-store')
      .send(stringifyJson({ ...person, exported_at: isoTime(Date.now()), services }));
  }

  @Delete()
  async erase(@CurrentCaller() caller: Caller, @Req() request: FastifyRequest): Promise<UserErasure> {
    const person = { tenant: caller.tenant, ...parseInput(UserPath, request.params) };
    const services = await this.askAll(request, caller, 'erase-user', person, (service, trace) =>
      service === 'gateway'
        ? this.own.erase(person)
        : this.bus.ask(eraseUser(service), person, trace, ANSWER_WITHIN_MS),
    );
    return { ...person, complete: Object.values(services).every((counts) => !counts.in_flight), services };
  }

  /** One service's silence stops no other from acting, and fails the whole. */
  private askAll<Answer>(
    request: FastifyRequest,
    caller: Caller,
    action: string,
    { user }: Person,
    ask: (service: ServiceName, trace: Trace) => Promise<Answer>,
  ): Promise<Record<string, Answer>> {
    return traced(request, async (trace) => {
      await this.bus.send(RecordAudit, adminAction(caller, action, { user }), trace);
      const silent: ServiceName[] = [];
      const answers = await Promise.all(
        SERVICES.map(async (service) => {
          try {
            return [service, await ask(service, trace)] as const;
          } catch (err) {
            if (!isTransient(err)) log.error({ err, service, trace_id: trace.id }, `${action} failed`);
            silent.push(service);
            return undefined;
          }
        }),
      );
      if (silent.length)
        throw new Problem(
          'unavailable',
          `No answer from: ${silent.join(', ')}. It is safe to send this request again.`,
        );
      return Object.fromEntries(answers.filter((answer) => answer !== undefined));
    });
  }

  private async allPages(service: ServiceName, person: Person, trace: Trace): Promise<JsonObject> {
    const whole: JsonObject = {};
    let next: Json | undefined;
    do {
      const asked = { ...person, cursor: next as string | undefined };
      const { cursor, ...parts } = await this.bus.ask(exportUser(service), asked, trace, ANSWER_WITHIN_MS);
      for (const [name, part] of Object.entries(parts)) {
        const earlier = whole[name];
        if (Array.isArray(earlier) && Array.isArray(part)) earlier.push(...part);
        else whole[name] = part;
      }
      next = cursor;
    } while (next);
    return whole;
  }
}
