import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { Bus } from '@reach/bus';
import { Catalog } from '@reach/catalog';
import { Lifecycle } from '@reach/runtime';
import { Health } from '@reach/telemetry';
import { Headroom } from '../pacing/headroom.ts';

const CHECK_EVERY_MS = 500;
const LOOK_FOR_MISSING_EVERY_MS = 5000;

/** Keeps the request topics that are read in step with the catalog, so a new tenant needs no restart. */
@Injectable()
export class TenantTopics implements OnApplicationBootstrap {
  private servedVersion?: number;
  private lookAgainAt = Infinity;

  constructor(
    private readonly bus: Bus,
    private readonly catalog: Catalog,
    private readonly headroom: Headroom,
    private readonly lifecycle: Lifecycle,
    health: Health,
  ) {
    health.add('ready', 'request topics', () => this.servedVersion !== undefined);
  }

  onApplicationBootstrap(): void {
    this.lifecycle.every('following the tenants', CHECK_EVERY_MS, () => this.follow());
  }

  private async follow(): Promise<void> {
    const { version, tenants } = this.catalog;
    if (version === this.servedVersion && Date.now() < this.lookAgainAt) return;
    const ownResults = (await this.catalog.allCurrent()).flatMap(({ tenant, agents }) =>
      [...agents]
        .filter(([, { results }]) => results === 'own')
        .map(([agent]) => this.bus.topics.results(tenant, agent)),
    );
    const servesAll = await this.bus.serveTenants(tenants, ownResults, (tenant, inHand) =>
      this.headroom.allowance(tenant, inHand),
    );
    this.lookAgainAt = servesAll ? Infinity : Date.now() + LOOK_FOR_MISSING_EVERY_MS;
    this.servedVersion = version;
  }
}
