import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { Catalog } from '@reach/catalog';
import { Lifecycle } from '@reach/runtime';
import { BackendNews } from '@reach/status';
import { log, Trace } from '@reach/telemetry';
import { attempt, rootCause } from './attempt.ts';
import { Backends, type LiveBackend } from './backends.ts';

const ROUND_MS = 500;
const PROBE_TIMEOUT_MS = 5000;

/** Probes each endpoint of each current backend, when it first appears and then on its timer. */
@Injectable()
export class HealthProbes implements OnApplicationBootstrap {
  private readonly nextProbeAt = new WeakMap<LiveBackend, number>();
  private current = new Set<LiveBackend>();
  private version?: number;

  constructor(
    private readonly backends: Backends,
    private readonly catalog: Catalog,
    private readonly news: BackendNews,
    private readonly lifecycle: Lifecycle,
  ) {}

  onApplicationBootstrap(): void {
    this.lifecycle.every('probing backends', ROUND_MS, () => this.round());
  }

  private async round(): Promise<void> {
    const { version } = this.catalog;
    if (version !== this.version) {
      const revisions = await this.catalog.allCurrent();
      this.current = new Set(
        revisions.flatMap(({ tenant, backends }) =>
          [...backends].map(([name, config]) => this.backends.get(tenant, name, config)),
        ),
      );
      this.version = version;
    }
    await this.backends.keepOnly(this.current);
    for (const backend of this.current) {
      // Not awaited, and no stop waits for it: a backend that hangs must delay nothing.
      if (backend.config.health.enabled && Date.now() >= (this.nextProbeAt.get(backend) ?? 0)) void this.probe(backend);
    }
  }

  private async probe(backend: LiveBackend): Promise<void> {
    const { tenant, name, adapter, endpoints, config } = backend;
    this.nextProbeAt.set(backend, Infinity);
    const trace = Trace.start('probe', undefined, 'client').set({ 'reach.tenant': tenant, 'reach.backend': name });
    const wasDown = endpoints.every(({ failsProbe }) => failsProbe);
    await Promise.all(
      endpoints.map(async (endpoint) => {
        const result = await attempt(
          (exchange) => adapter.probe(endpoint.name, exchange),
          trace.traceparent,
          PROBE_TIMEOUT_MS,
        );
        const passed = result.kind === 'answered' && result.answer.status < 500;
        if (passed === endpoint.failsProbe && !this.lifecycle.stopping) {
          const cause = 'cause' in result ? rootCause(result.cause) : undefined;
          log[passed ? 'info' : 'warn'](
            { tenant, backend: name, endpoint: endpoint.name, cause },
            `health probe ${passed ? 'passes' : 'fails'}`,
          );
        }
        endpoint.noteProbe(passed);
      }),
    );
    trace.end();
    const isDown = endpoints.every(({ failsProbe }) => failsProbe);
    const validForMs = config.health.every_ms + 2 * PROBE_TIMEOUT_MS;
    if (isDown || wasDown) this.news.announce({ subject: `${tenant}/${name}`, downForMs: isDown ? validForMs : 0 });
    this.nextProbeAt.set(backend, Date.now() + config.health.every_ms);
  }
}
