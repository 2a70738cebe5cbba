import { BusySet } from './busy-map.ts';
import { Interrupted } from './failures.ts';
import type { Lifecycle } from './lifecycle.ts';

/** Gives a slot back. Calling it again does nothing. */
export type Release = () => void;

const MAX_TIMER_MS = 2 ** 31 - 1;

/** A limit on work in flight, with a first-come, first-served queue. */
export class Slots {
  private taken = 0;
  private readonly queue = new BusySet<() => void>();

  constructor(
    public size: number,
    private readonly lifecycle: Lifecycle,
  ) {}

  get idle(): boolean {
    return this.taken === 0;
  }

  /** Says `full` rather than wait behind `maxWaiting` others, and `late` if the deadline comes first. */
  async take(deadline: number, maxWaiting = Infinity): Promise<Release | 'full' | 'late'> {
    if (this.taken < this.size && !this.queue.size) return this.occupy();
    if (this.queue.size >= maxWaiting) return 'full';
    if (this.lifecycle.stopping) throw new Interrupted();
    return new Promise((resolve, reject) => {
      const leaveQueue = (then: () => void) => () => {
        this.queue.delete(admit);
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
      this.queue.add(admit);
    });
  }

  private occupy(): Release {
    this.taken++;
    let held = true;
    return () => {
      if (!held) return;
      held = false;
      this.taken--;
      while (this.queue.size && this.taken < this.size) this.queue.first()?.();
    };
  }
}
