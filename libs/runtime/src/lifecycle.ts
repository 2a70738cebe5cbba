import { log } from '@reach/telemetry';
import { setTimeout as delay } from 'node:timers/promises';
import { BusySet } from './busy-map.ts';
import { Interrupted, isTransient, Unavailable } from './failures.ts';

const PERSIST_AFTER_STOP_MS = 10_000;
const RETRY_MS = { first: 50, most: 2000 };

/** A timer may fire a little before its time. */
const EARLY_MS = 5;

/** Rounds keep to one beat, because waking an idle process costs more than a round does. */
const untilBeat = (periodMs: number): number => periodMs + EARLY_MS - ((performance.now() + EARLY_MS) % periodMs);

/** Lets a process stop in order: waits are interrupted, and work that has begun is finished. */
export class Lifecycle {
  private stoppedAt?: number;
  private readonly stopListeners = new BusySet<() => void>();
  private readonly background = new BusySet<Promise<void>>();

  get stopping(): boolean {
    return this.stoppedAt !== undefined;
  }

  stop(): void {
    this.stoppedAt ??= Date.now();
    for (let listener; (listener = this.stopListeners.first()); listener()) this.stopListeners.delete(listener);
  }

  /** Returns the function that removes the listener. */
  onStop(listener: () => void): () => void {
    this.stopListeners.add(listener);
    return () => this.stopListeners.delete(listener);
  }

  /** Throws Interrupted when the process stops. */
  sleep(ms: number): Promise<void> {
    if (this.stopping) return Promise.reject(new Interrupted());
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => {
        forget();
        resolve();
      }, ms);
      const forget = this.onStop(() => {
        clearTimeout(timer);
        reject(new Interrupted());
      });
    });
  }

  /** A pause that a stop does not cut short. */
  waitOut(ms: number): Promise<void> {
    return delay(ms);
  }

  /** Repeats the work while a server is unavailable, and for a little while into a stop. */
  async persist<T>(work: () => Promise<T>): Promise<T> {
    for (let pauseMs = RETRY_MS.first; ; pauseMs = Math.min(2 * pauseMs, RETRY_MS.most)) {
      try {
        return await work();
      } catch (error) {
        if (!(error instanceof Unavailable)) throw error;
        if (Date.now() - (this.stoppedAt ?? Infinity) > PERSIST_AFTER_STOP_MS) throw new Interrupted();
        await this.waitOut(pauseMs);
      }
    }
  }

  /** Work that nobody awaits. A stop waits for it, and its failure is logged. */
  spawn(name: string, work: Promise<unknown>): void {
    const forget = () => this.background.delete(tracked);
    const tracked: Promise<void> = work.then(forget, (err: unknown) => {
      forget();
      // An outage is logged once, by the adapter that met it.
      if (!isTransient(err)) log.error({ err }, `${name} failed`);
    });
    this.background.add(tracked);
  }

  /** Runs the work now and then once in each period, never overlapping. Work that returns true has more to do at once. */
  every(name: string, periodMs: number, work: () => Promise<boolean | void>): void {
    const round = async () => {
      let more = false;
      try {
        more = (await work()) === true;
      } finally {
        const next = this.sleep(more ? 0 : untilBeat(periodMs));
        this.spawn(
          name,
          next.then(() => this.spawn(name, round())),
        );
      }
    };
    this.spawn(name, round());
  }

  async drained(): Promise<void> {
    while (this.background.size) await Promise.all(this.background.items());
  }
}
