import { Controller, Get, Param, Query, Req } from '@nestjs/common';
import { Catalog, holdsScope } from '@reach/catalog';
import {
  ADMIN_SCOPE,
  AUDIT_SCOPE,
  AuditQuery,
  type Caller,
  Identifier,
  parseInput,
  stringifyJson,
  TrailQuery,
} from '@reach/contracts';
import type { FastifyRequest } from 'fastify';
import { Authenticated, CurrentCaller } from '../http/token.guard.ts';
import { AuditReader } from './audit-reader.ts';
import { JsonText, traced } from './routes.ts';

@Controller('v1/audit')
@Authenticated(AUDIT_SCOPE)
export class AuditController {
  constructor(
    private readonly catalog: Catalog,
    private readonly reader: AuditReader,
  ) {}

  @Get()
  @JsonText()
  async search(@CurrentCaller() { tenant }: Caller, @Query() query: unknown): Promise<string> {
    return stringifyJson(await this.reader.search(tenant, parseInput(AuditQuery, query)));
  }

  @Get('requests/:id')
  @JsonText()
  trail(@CurrentCaller() caller: Caller, @Param('id') id: string, @Req() request: FastifyRequest): Promise<string> {
    return traced(request, async (trace) => {
      const { agent } = parseInput(TrailQuery, request.query);
      const isAdmin = holdsScope(await this.catalog.expect(caller.tenant), caller, ADMIN_SCOPE);
      return stringifyJson(await this.reader.trail(caller, parseInput(Identifier, id), agent, isAdmin, trace));
    });
  }
}
