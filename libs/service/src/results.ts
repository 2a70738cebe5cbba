import type { Bus } from '@reach/bus';
import type { Catalog, Revision } from '@reach/catalog';
import { type Ended, endedFor } from '@reach/contracts';
import type { Trace } from '@reach/telemetry';
import { concernsDelivery } from './interests/delivery.rules.ts';
import { concernsMemory } from './interests/memory.rules.ts';
import { concernsPermission } from './interests/permission.rules.ts';
import { measure } from './measure.ts';

// Most calls concern nobody else, and then cost no further message.
const LISTENERS = [
  { event: endedFor('router'), concerns: () => false },
  { event: endedFor('permission'), concerns: concernsPermission },
  { event: endedFor('memory'), concerns: concernsMemory },
  { event: endedFor('delivery'), concerns: concernsDelivery },
];

/** Where events about a request go once they are stored. */
export class Results {
  constructor(
    private readonly bus: Bus,
    private readonly catalog: Catalog,
  ) {}

  /** To the tenant's topic. A service's own steps stay off it, because the tenant sent no request under their ids. */
  async publish(request: Ended['request'], event: string, trace: Trace): Promise<void> {
    await this.publishUnder(await this.catalog.of(request), request, event, trace);
  }

  /** To the tenant's topic, and then to each service that acts on it. */
  async announce(ended: Ended, trace: Trace): Promise<void> {
    const { request } = ended;
    const revision = await this.catalog.of(request);
    await this.publishUnder(revision, request, ended.event, trace);
    measure(ended, revision, trace);
    const { parent } = request.origin;
    const listeners = LISTENERS.filter(
      ({ event, concerns }) => event.service === parent?.service || concerns(ended, revision),
    );
    if (!listeners.length) return;
    await Promise.all(listeners.map(({ event }) => this.bus.send(event, ended, trace, request.session ?? parent?.id)));
  }

  private publishUnder(
    revision: Revision,
    request: Ended['request'],
    event: string,
    trace: Trace,
  ): Promise<void> | undefined {
    if (request.origin.parent) return undefined;
    const { tenant, agent } = request.caller;
    const isOwn = revision.agents.get(agent)?.results === 'own';
    const topic = this.bus.topics.results(tenant, isOwn ? agent : undefined);
    return this.bus.publish(topic, request.session ?? request.id, event, trace);
  }
}
