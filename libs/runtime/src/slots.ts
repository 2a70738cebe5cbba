import { BusyMap, BusySet } from './busy-map.ts';
import { Interrupted } from './failures.ts';
import type { Lifecycle } from './lifecycle.ts';

/** Gives a slot back. Calling it again does nothing. */
export type Release = () => void;

const MAX_TIMER_MS = 2 ** 31 - 1;

/** A limit on work in flight. Waiters stand in lines, which take turns and are each first come, first served. */
export class Slots {
  private taken = 0;
  /** Those with a waiter, the next to be served first. */
  private readonly lines = new BusyMap<string, BusySet<() => void>>();

  constructor(
    public size: number,
    private readonly lifecycle: Lifecycle,
  ) {}

  get idle(): boolean {
    return this.taken === 0;
  }

  /** Says `full` rather than wait behind `maxWaiting` others in its line, and `late` if the deadline comes first. */
  async take(deadline: number, maxWaiting = Infinity, lineName = ''): Promise<Release | 'full' | 'late'> {
    if (this.taken < this.size && !this.lines.size) return this.occupy();
    if ((this.lines.get(lineName)?.size ?? 0) >= maxWaiting) return 'full';
    if (this.lifecycle.stopping) throw new Interrupted();
    const line = this.lines.getOrInsertComputed(lineName, () => new BusySet<() => void>());
    return new Promise((resolve, reject) => {
      const leaveQueue = (then: () => void) => () => {
        line.delete(admit);
        if (!line.size) this.lines.delete(lineName);
        clearTimeout(timer);
        forget();
        then();
      };
      const admit = leaveQueue(() => resolve(this.occupy()));
      const timer = setTimeout(
        leaveQueue(() => resolve('late')),
        Math.min(Math.max(0, deadline - Date.now()), MAX_TIMER_MS),
      );
      const forget = this.lifecycle.onStop(leaveQueue(() => reject(new Interrupted())));
      line.add(admit);
    });
  }

  private occupy(): Release {
    this.taken++;
    let held = true;
    return () => {
      if (!held) return;
      held = false;
      this.taken--;
      while (this.lines.size && this.taken < this.size) this.admitNext();
    };
  }

  private admitNext(): void {
    const name = this.lines.first() ?? '';
    const line = this.lines.get(name);
    this.lines.delete(name);
    line?.first()?.();
    if (line?.size) this.lines.set(name, line);
  }
}
