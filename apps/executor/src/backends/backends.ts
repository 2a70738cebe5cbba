import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { breakerOf, type Tool } from '@reach/catalog';
import { type Backend, type Caller, digest, type Json } from '@reach/contracts';
import { Lifecycle, oncePer, Slots } from '@reach/runtime';
import { BackendNews } from '@reach/status';
import { log } from '@reach/telemetry';
import { type Adapter, ok } from '../adapters/adapter.ts';
import { Adapters } from '../adapters/adapters.ts';
import { redactAnswer } from '../adapters/redact.rules.ts';
import { Breaker } from './breaker.ts';
import { Endpoint } from './endpoints.ts';

/** What this executor keeps for one backend. It outlives revisions that leave the backend as it is. */
export interface LiveBackend {
  tenant: string;
  name: string;
  config: Backend;
  adapter: Adapter;
  endpoints: Endpoint[];
  slots: Slots;
  /** Writes that have timed out and whose answers are still listened for. */
  lingering: number;
}

const digestOf = oncePer((config: object) => digest(config));
const keyOf = (tenant: string, name: string, config: object) => `${tenant}/${name}/${digestOf(config)}`;
const keyOfTool = oncePer((tool: Tool) => keyOf(tool.revision.tenant, tool.manifest.backend, tool.backend ?? {}));

@Injectable()
export class Backends implements OnApplicationShutdown {
  private readonly live = new Map<string, LiveBackend>();
  private readonly breakers = new Map<string, { settings: string; breaker: Breaker }>();

  constructor(
    private readonly adapters: Adapters,
    private readonly news: BackendNews,
    private readonly lifecycle: Lifecycle,
  ) {
    news.onAnnouncement(({ subject, downForMs }) => downForMs && this.breakers.get(subject)?.breaker.openToo());
  }

  get(tenant: string, name: string, config: Backend): LiveBackend {
    return this.live.getOrInsertComputed(keyOf(tenant, name, config), () => {
      const adapter = this.adapters.open(tenant, config);
      const endpoints = adapter.endpoints.map((endpoint) => new Endpoint(endpoint));
      return {
        tenant,
        name,
        config,
        adapter,
        endpoints,
        slots: new Slots(config.concurrency, this.lifecycle),
        lingering: 0,
      };
    });
  }

  of(tool: Tool): LiveBackend {
    if (!tool.backend) throw new Error(`${tool.name} has no backend`);
    return this.live.get(keyOfTool(tool)) ?? this.get(tool.revision.tenant, tool.manifest.backend, tool.backend);
  }

  /** For what a backend sends outside an attempt, such as the end of a long task. */
  async withoutSecrets(tool: Tool, caller: Caller, body: Json): Promise<Json> {
    const secrets: string[] = [];
    await this.of(tool).adapter.hideSecrets?.(caller, { hide: (secret) => void secrets.push(secret) });
    return redactAnswer(ok(body), secrets.filter(Boolean)).body;
  }

  breakerFor(tool: Tool): Breaker {
    const { name, settings } = breakerOf(tool);
    const known = this.breakers.get(name);
    if (known?.settings === digestOf(settings)) return known.breaker;
    known?.breaker.shutdown();
    const announce = (downForMs: number) => {
      log[downForMs ? 'warn' : 'info']({ breaker: name }, downForMs ? 'breaker opened' : 'breaker closed');
      this.news.announce({ subject: name, downForMs });
    };
    const breaker = new Breaker(settings, announce, this.lifecycle);
    if (this.news.openForMs(tool)) breaker.openToo();
    this.breakers.set(name, { settings: digestOf(settings), breaker });
    return breaker;
  }

  /** Closes the idle backends that are not among these. */
  async keepOnly(wanted: Set<LiveBackend>): Promise<void> {
    for (const [key, backend] of this.live) {
      if (wanted.has(backend) || !backend.slots.idle || backend.lingering) continue;
      this.live.delete(key);
      await backend.adapter.close();
    }
  }

  async onApplicationShutdown(): Promise<void> {
    for (const { breaker } of this.breakers.values()) breaker.shutdown();
    await Promise.all(this.live.values().map(({ adapter }) => adapter.close()));
  }
}
