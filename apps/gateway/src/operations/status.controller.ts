import { Controller, Get } from '@nestjs/common';
import { Bus } from '@reach/bus';
import { ADMIN_SCOPE, type Caller, type TenantStatus } from '@reach/contracts';
import { BackendNews } from '@reach/status';
import { Authenticated, CurrentCaller } from '../http/token.guard.ts';

@Controller('v1/status')
@Authenticated(ADMIN_SCOPE)
export class StatusController {
  constructor(
    private readonly bus: Bus,
    private readonly news: BackendNews,
  ) {}

  @Get()
  async status(@CurrentCaller() { tenant }: Caller): Promise<TenantStatus> {
    const own = this.news.outages().filter((outage) => outage.tenant === tenant);
    return {
      outages: own.map(({ kind, name }) => ({ kind, name })),
      lag: await this.bus.requestLag(tenant).catch(() => null),
    };
  }
}
