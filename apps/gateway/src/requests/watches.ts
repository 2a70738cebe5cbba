import { Injectable } from '@nestjs/common';
import type { RequestSignal } from '@reach/contracts';
import { Signals } from '@reach/counters';
import { BusyMap, Lifecycle } from '@reach/runtime';

const LOOK_EVERY_MS = { withSignals: 1000, without: 100 };

/** One HTTP request's wait for news. A signal that comes between two waits is kept. */
export class Watch {
  private news?: RequestSignal;
  private wake?: () => void;

  constructor(private readonly signals: Signals) {}

  hear(signal: RequestSignal): void {
    if (!this.news?.settled) this.news = signal;
    this.wake?.();
  }

  /** Resolves with a signal, or with nothing when it is time to look anyway. */
  async next(until: number): Promise<RequestSignal | undefined> {
    const waitMs = Math.min(until - Date.now(), LOOK_EVERY_MS[this.signals.connected ? 'withSignals' : 'without']);
    if (!this.news && waitMs > 0) {
      let timer: NodeJS.Timeout | undefined;
      await new Promise<void>((resolve) => (timer = setTimeout((this.wake = resolve), waitMs)));
      clearTimeout(timer);
    }
    const { news } = this;
    this.news = undefined;
    return news;
  }
}

/** This replica has a channel of its own, so it hears only of the requests that it took. */
@Injectable()
export class Watches {
  readonly channel = `gateway-${crypto.randomUUID()}`;
  private readonly byKey = new BusyMap<string, Set<Watch>>();

  constructor(
    private readonly signals: Signals,
    lifecycle: Lifecycle,
  ) {
    signals.listen<RequestSignal>(this.channel, (signal) => this.tell(signal));
    lifecycle.onStop(() => this.byKey.entries().forEach(([key]) => this.tell({ key })));
  }

  async during<T>(key: string, work: (watch: Watch) => Promise<T>): Promise<T> {
    const watch = new Watch(this.signals);
    const watches = this.byKey.getOrInsertComputed(key, () => new Set()).add(watch);
    try {
      return await work(watch);
    } finally {
      watches.delete(watch);
      if (!watches.size) this.byKey.delete(key);
    }
  }

  private tell(signal: RequestSignal): void {
    for (const watch of this.byKey.get(signal.key) ?? []) watch.hear(signal);
  }
}
