import { Controller, Get, Header, Param, Query } from '@nestjs/common';
import { CatalogStore } from '@reach/catalog';
import {
  ADMIN_SCOPE,
  type Caller,
  HistoryNumber,
  HistoryQuery,
  parseInput,
  Problem,
  stringifyJson,
} from '@reach/contracts';
import { changesBetween } from '@reach/workspace';
import { Authenticated, CurrentCaller } from '../http/token.guard.ts';
import { Publications } from './publications.ts';

@Controller('v1/catalog')
@Authenticated(ADMIN_SCOPE)
export class CatalogController {
  constructor(
    private readonly store: CatalogStore,
    private readonly publications: Publications,
  ) {}

  @Get()
  @Header('content-type', 'application/json')
  async current(@CurrentCaller() { tenant }: Caller): Promise<string> {
    const current = await this.publications.find(tenant);
    if (!current) throw new Problem('not_found', `Nothing is published for the tenant "${tenant}".`);
    return stringifyJson({ tenant, environment: this.store.environment, ...current });
  }

  @Get('revisions')
  async history(@CurrentCaller() { tenant }: Caller, @Query() query: unknown) {
    const { limit, before } = parseInput(HistoryQuery, query);
    return { revisions: await this.store.history(tenant, limit, before && before - 1) };
  }

  @Get('revisions/:number')
  @Header('content-type', 'application/json')
  async revision(@CurrentCaller() { tenant }: Caller, @Param('number') given: string): Promise<string> {
    const number = parseInput(HistoryNumber, given);
    const entry = await this.publications.find(tenant, number);
    if (!entry) throw new Problem('not_found', `The history has no #${number}.`);
    const previous = await this.publications.find(tenant, number - 1);
    const isComparable = previous !== undefined || number === 1;
    return stringifyJson({
      ...entry,
      changes: isComparable ? await changesBetween(previous?.definition, entry.definition) : undefined,
    });
  }
}
