import { KIB, MIB } from '@reach/contracts';
import { BusySet } from '@reach/runtime';
import type { IncomingRecord } from '../broker.ts';
import { Share, SharedLimit } from './share.ts';

export interface Job {
  record: IncomingRecord;
  onDone: () => void;
}

export interface LaneControls {
  allowance(inHand: number): number | undefined;
  handle(record: IncomingRecord): Promise<void>;
  setPaused(paused: boolean): void;
}

// A resumed topic can wait a whole fetch for its next records, so enough are kept to bridge that.
const MAX_WAITING = 4096;
const MAX_BYTES_IN_HAND = 64 * MIB;
/** For the objects around it. */
const RECORD_OVERHEAD_BYTES = KIB;
/** Above a tenant's default calls in flight, so that others' backlogs never hold it below that. */
const LEAST_SHARE_OF_PLACES = 1 / 8;
const STARTS_PER_TURN = 128;
const ASK_AGAIN_MS = 20;

/** What the lanes of one subscription may hold together. */
export const laneLimits = (concurrency: number) => ({
  running: new SharedLimit(concurrency, Math.ceil(concurrency * LEAST_SHARE_OF_PLACES)),
  bytes: new SharedLimit(MAX_BYTES_IN_HAND + concurrency * RECORD_OVERHEAD_BYTES),
});

export type LaneLimits = ReturnType<typeof laneLimits>;

const bytesOf = ({ record }: Job): number => record.size + RECORD_OVERHEAD_BYTES;

const placeOf = ({ record }: Job): string => `${record.partition}/${record.offset}`;

/** One topic's records between the fetch and their end. When too many are in hand, only this topic is paused. */
export class Lane {
  private waiting: Job[] = [];
  private readonly running = new BusySet<Job>();
  /** The running jobs that began before a rebalance, by their place. */
  private readonly carriedOver = new Map<string, Job>();
  private readonly places: Share;
  private readonly bytes: Share;
  private paused = false;
  private scheduled = false;

  constructor(
    limits: LaneLimits,
    private readonly controls: LaneControls,
  ) {
    this.places = new Share(limits.running);
    this.bytes = new Share(limits.bytes);
  }

  push(job: Job): void {
    const earlier = this.carriedOver.size ? this.carriedOver.get(placeOf(job)) : undefined;
    // Otherwise each rebalance would add a copy of the whole backlog. A topic that was made again has other bytes there.
    if (earlier?.record.value.equals(job.record.value)) return void (earlier.onDone = job.onDone);
    this.waiting.push(job);
    this.bytes.add(bytesOf(job));
    this.schedule();
  }

  /** For records that will be fetched again, here or elsewhere. */
  dropWaiting(): void {
    for (const job of this.waiting) this.bytes.add(-bytesOf(job));
    this.waiting = [];
    for (const job of this.running.items()) this.carriedOver.set(placeOf(job), job);
    this.paused = false;
    this.controls.setPaused(false);
  }

  /** Handlers start outside kafkajs's loop and a few at a time, so a large fetch holds up no other lane. */
  private schedule(afterMs?: number): void {
    if (this.scheduled) return;
    this.scheduled = true;
    if (afterMs) setTimeout(() => this.start(), afterMs);
    else setImmediate(() => this.start());
  }

  private start(): void {
    this.scheduled = false;
    const { waiting, controls } = this;
    const { room } = this.places;
    const allowed = waiting.length ? controls.allowance(waiting.length + this.running.size) : undefined;
    const most = allowed ?? STARTS_PER_TURN;
    for (const job of waiting.splice(0, Math.min(room, most))) void this.run(job);
    if (room > most && waiting.length) this.schedule(allowed === undefined ? undefined : ASK_AGAIN_MS);
    this.applyBackpressure();
  }

  private async run(job: Job): Promise<void> {
    this.running.add(job);
    this.places.add(1);
    try {
      await this.controls.handle(job.record);
      job.onDone();
    } catch {
      // Its offset stays uncommitted, so it is delivered again.
    } finally {
      this.running.delete(job);
      if (this.carriedOver.size) this.carriedOver.delete(placeOf(job));
      this.places.add(-1);
      this.bytes.add(-bytesOf(job));
      this.schedule();
    }
  }

  private applyBackpressure(): void {
    const load = Math.max(this.waiting.length / MAX_WAITING, this.bytes.load);
    const paused = load > (this.paused ? 0.5 : 1);
    if (paused !== this.paused) this.controls.setPaused((this.paused = paused));
  }
}
