import { Controller, Get, Query } from '@nestjs/common';
import { Catalog, holdsScope, Switches } from '@reach/catalog';
import {
  ADMIN_SCOPE,
  AUDIT_SCOPE,
  type BackendState,
  type BackendStates,
  type Caller,
  parseInput,
  Problem,
  type Traffic,
  TrafficQuery,
} from '@reach/contracts';
import { BackendNews } from '@reach/status';
import { Authenticated, CurrentCaller } from '../http/token.guard.ts';
import { TrafficReader } from './traffic-reader.ts';

@Controller('v1')
@Authenticated()
export class OverviewController {
  constructor(
    private readonly catalog: Catalog,
    private readonly news: BackendNews,
    private readonly switches: Switches,
    private readonly reader: TrafficReader,
  ) {}

  @Get('traffic')
  async traffic(@CurrentCaller() caller: Caller, @Query() query: unknown): Promise<Traffic> {
    await this.revisionFor(caller);
    return this.reader.read(caller.tenant, parseInput(TrafficQuery, query).window, Date.now());
  }

  @Get('backends')
  async backends(@CurrentCaller() caller: Caller): Promise<BackendStates> {
    const { tenant, tools, backends } = await this.revisionFor(caller);
    const disabled = await this.switches.list(tenant);
    const byBackend = Map.groupBy(tools, ({ manifest }) => manifest.backend);
    return {
      backends: [...backends].map(([name, { type, health }]): BackendState => {
        const own = byBackend.get(name) ?? [];
        const breakers = new Map(own.map((tool) => [tool.manifest.breaker_group, this.news.openForMs(tool)]));
        return {
          name,
          type,
          tools: own.length,
          probe: !health.enabled ? 'off' : this.news.failsProbe(tenant, name) ? 'failing' : 'passing',
          open_breakers: [...breakers].flatMap(([group, ms]) => (ms ? { group, open_for_ms: ms } : [])),
          disabled: disabled.some((one) => one.kind === 'backend' && one.name === name),
        };
      }),
    };
  }

  private async revisionFor(caller: Caller) {
    const revision = await this.catalog.expect(caller.tenant);
    if (revision && [AUDIT_SCOPE, ADMIN_SCOPE].some((scope) => holdsScope(revision, caller, scope))) return revision;
    throw new Problem('forbidden', `This needs the scope ${AUDIT_SCOPE} or ${ADMIN_SCOPE}.`);
  }
}
