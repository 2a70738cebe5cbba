import { breakerOf, type Tool } from '@reach/catalog';
import { type BackendOutage, reachError, type ReachError } from '@reach/contracts';
import type { Signals } from '@reach/counters';

export interface Announcement {
  /** A breaker's name, or `<tenant>/<backend>` for a health probe. */
  subject: string;
  /** Zero says that it has recovered. A span, because clocks differ and news that is lost must expire. */
  downForMs: number;
}

const CHANNEL = 'backends';

export const breakerIsOpen = (tool: Tool, retryAfterMs: number): ReachError =>
  reachError('unavailable', `The backend of ${tool.name} has been failing, so calls to it are paused.`, {
    retry_after_ms: Math.ceil(retryAfterMs),
  });

/** What the executors have announced about backends. */
export class BackendNews {
  private readonly downUntil = new Map<string, number>();

  constructor(private readonly signals: Signals) {
    this.onAnnouncement(({ subject, downForMs }) => {
      if (downForMs) this.downUntil.set(subject, Date.now() + downForMs);
      else this.downUntil.delete(subject);
    });
  }

  announce(announcement: Announcement): void {
    this.signals.broadcast(CHANNEL, announcement);
  }

  onAnnouncement(listener: (announcement: Announcement) => void): void {
    this.signals.listen(CHANNEL, listener);
  }

  /** How much longer the tool's breaker stays open; zero if it isn't. */
  openForMs(tool: Tool): number {
    return this.downForMs(breakerOf(tool).name);
  }

  /** False while the breaker is open, or no endpoint passes its health probe. */
  isHealthy(tool: Tool): boolean {
    return !this.openForMs(tool) && !this.failsProbe(tool.revision.tenant, tool.manifest.backend);
  }

  failsProbe(tenant: string, backend: string): boolean {
    return this.downForMs(`${tenant}/${backend}`) > 0;
  }

  /** What is down now, for all tenants. */
  outages(): (BackendOutage & { tenant: string })[] {
    return [...this.downUntil.keys()]
      .filter((subject) => this.downForMs(subject))
      .map((subject) => {
        const [tenant = '', ...path] = subject.split('/');
        return { tenant, kind: path.length > 1 ? 'breaker' : 'probe', name: path.join('/') };
      });
  }

  private downForMs(subject: string): number {
    const until = this.downUntil.get(subject);
    return until ? Math.max(0, until - Date.now()) : 0;
  }
}
