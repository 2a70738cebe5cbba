import type { AddressRule, Server } from '@reach/catalog';
import type { Signals } from '@reach/counters';
import type { Lifecycle } from '@reach/runtime';
import { lookup } from 'node:dns/promises';
import type { AddressInfo } from 'node:net';
import { networkInterfaces } from 'node:os';

export interface Host {
  host: string;
  port: number;
}

const CHANNEL = 'own-servers';
const ROUND_MS = 10_000;
const FORGET_AFTER_MS = 6 * ROUND_MS;

const localAddresses = () =>
  Object.values(networkInterfaces()).flatMap((found = []) => found.map(({ address }) => address));

/** Of a URL, or of `host:port`. A Unix socket has none. */
export function hostOf(text: string, defaultPort: number): Host[] {
  const url = URL.parse(text.includes('://') ? text : `tcp://${text}`);
  const host = url?.hostname.replace(/^\[|\]$/g, '');
  return host && !host.includes('%') ? [{ host, port: Number(url?.port || defaultPort) }] : [];
}

/** Keeps the address rule told where the installation's servers are, and where its other processes listen. */
export class OwnServers {
  private readonly resolved = new Map<string, Server[]>();
  private readonly processes = new Map<string, { servers: Server[]; heardAt: number }>();
  private readonly id = crypto.randomUUID();

  constructor(
    private readonly rule: AddressRule,
    private readonly signals: Signals,
    private readonly hosts: () => Promise<Host[]>,
  ) {}

  /** Call it before anything dials a tenant's address. A name that doesn't resolve keeps its last addresses. */
  async refresh(): Promise<void> {
    const resolve = async ({ host, port }: Host) => {
      const found = await lookup(host, { all: true }).catch(() => undefined);
      if (found)
        this.resolved.set(
          `${host} ${port}`,
          found.map(({ address: ip }) => ({ ip, port })),
        );
    };
    await Promise.all((await this.hosts()).map(resolve));
    for (const [id, { heardAt }] of this.processes) {
      if (this.signals.connected && Date.now() - heardAt > FORGET_AFTER_MS) this.processes.delete(id);
    }
    this.apply();
  }

  follow({ address }: AddressInfo, ports: number[], lifecycle: Lifecycle): void {
    const announce = () => {
      const ips = address === '0.0.0.0' || address === '::' ? localAddresses() : [address];
      this.signals.broadcast(CHANNEL, {
        id: this.id,
        servers: ips.flatMap((ip) => ports.map((port) => ({ ip, port }))),
      });
    };
    this.signals.listen<{ id: string; servers: Server[] }>(CHANNEL, ({ id, servers }) => {
      const isNew = !this.processes.has(id);
      this.processes.set(id, { servers, heardAt: Date.now() });
      if (!isNew) return;
      this.apply();
      // So that a newcomer needn't wait a round to learn of this process.
      if (id !== this.id) announce();
    });
    lifecycle.every('following own servers', ROUND_MS, async () => {
      announce();
      await this.refresh();
    });
  }

  private apply(): void {
    const listening = [...this.processes.values()].flatMap(({ servers }) => servers);
    this.rule.setOwn([...[...this.resolved.values()].flat(), ...listening], localAddresses());
  }
}
