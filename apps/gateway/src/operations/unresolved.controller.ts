import { Controller, Get, Header, HttpCode, Post, Req } from '@nestjs/common';
import { Bus } from '@reach/bus';
import {
  ADMIN_SCOPE,
  adminAction,
  type Caller,
  RecordAudit,
  eventData,
  type JsonObject,
  nameOf,
  parseStored,
  Problem,
  requestKey,
  type Resolution,
  ResolveBody,
  ResolveUnknown,
  stringifyJson,
} from '@reach/contracts';
import { Lifecycle } from '@reach/runtime';
import { RequestStates } from '@reach/status';
import type { FastifyRequest } from 'fastify';
import { traced } from '../access/routes.ts';
import { readBody } from '../http/server.ts';
import { Authenticated, CurrentCaller } from '../http/token.guard.ts';
import { UnresolvedStore } from './unresolved.store.ts';

const CONFIRM_WITHIN_MS = 20_000;

@Controller('v1')
@Authenticated(ADMIN_SCOPE)
export class UnresolvedController {
  constructor(
    private readonly bus: Bus,
    private readonly unresolved: UnresolvedStore,
    private readonly states: RequestStates,
    private readonly lifecycle: Lifecycle,
  ) {}

  @Get('unresolved')
  @Header('content-type', 'application/json')
  async list(@CurrentCaller() { tenant }: Caller): Promise<string> {
    const unresolved = (await this.unresolved.oldest(tenant)).map(({ event, attempts, resource, settled_at }) => ({
      ...parseStored<JsonObject>(eventData(event)),
      resource,
      since: settled_at,
      attempts: parseStored(attempts ?? '[]'),
    }));
    return stringifyJson({ unresolved });
  }

  @Post('resolutions')
  @HttpCode(200)
  @Header('content-type', 'application/json')
  resolve(@CurrentCaller() caller: Caller, @Req() request: FastifyRequest): Promise<string> {
    return traced(request, async (trace) => {
      const { agent, request_id: id, status, note } = readBody(request, ResolveBody);
      const key = requestKey({ caller: { tenant: caller.tenant, agent }, id });
      if (!(await this.unresolved.has(key))) {
        if (!(await this.states.find(key)))
          throw new Problem('not_found', `The agent "${agent}" has no request "${id}".`);
        throw new Problem(
          'conflict',
          `The request "${id}" is not waiting for a resolution: it is not unknown, is resolved already, or only replays another.`,
        );
      }
      await this.bus.send(ResolveUnknown, { key, status, note, operator: nameOf(caller) }, trace);
      await this.bus.send(RecordAudit, adminAction(caller, 'resolve', { agent, request_id: id, status, note }), trace);
      const { output: _, ...resolution } = await this.resolutionOf(key);
      if (resolution.status !== status)
        throw new Problem('conflict', `The request was resolved as ${resolution.status} first, by ${resolution.by}.`);
      return stringifyJson(resolution);
    });
  }

  private async resolutionOf(key: string): Promise<Resolution> {
    for (const until = Date.now() + CONFIRM_WITHIN_MS; Date.now() < until; await this.lifecycle.sleep(50)) {
      const resolution = (await this.states.find(key))?.resolution;
      if (resolution) return parseStored(eventData(resolution));
    }
    throw new Problem('unavailable', 'The resolution is queued, but no executor has recorded it yet.');
  }
}
