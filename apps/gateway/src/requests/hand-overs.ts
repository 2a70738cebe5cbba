import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { Bus } from '@reach/bus';
import { idConflict, MINUTE_MS, parseStored, requestKey } from '@reach/contracts';
import { Database, HeldRows, pollDueRows } from '@reach/database';
import { BusyMap, Lifecycle } from '@reach/runtime';
import { Trace } from '@reach/telemetry';
import { DUE_SUBMISSIONS, PendingStore, type Submission } from './pending.store.ts';

export interface HandOver {
  submission: Submission;
  /** Resolves when the request is durable or settled. */
  done: Promise<void>;
}

/** Gets requests to the router, and again after a crash if their caller was told 202. */
@Injectable()
export class HandOvers implements OnApplicationBootstrap {
  private readonly inFlight = new BusyMap<string, HandOver>();
  private readonly held: HeldRows;

  constructor(
    private readonly bus: Bus,
    private readonly database: Database,
    private readonly pending: PendingStore,
    private readonly lifecycle: Lifecycle,
  ) {
    this.held = new HeldRows(database, DUE_SUBMISSIONS.table);
  }

  async onApplicationBootstrap(): Promise<void> {
    // Without replicas, nobody else can still be working on them.
    if (!this.bus.hasBroker) await this.pending.makeAllDue();
    pollDueRows<{ submission: string }>(this.database, this.lifecycle, {
      ...DUE_SUBMISSIONS,
      handle: ({ submission }) => this.resend(parseStored(submission)),
    });
    this.lifecycle.every('the retention of pending requests', 10 * MINUTE_MS, () => this.pending.deleteOld());
  }

  find(key: string): HandOver | undefined {
    return this.inFlight.get(key);
  }

  /** A request that this process is handing over already isn't sent twice. */
  start(submission: Submission, trace: Trace): HandOver {
    const { event, request } = submission;
    const key = requestKey(request);
    const earlier = this.inFlight.get(key);
    if (earlier && earlier.submission.request.fingerprint !== request.fingerprint) throw idConflict(request.id);
    if (earlier) return earlier;

    const done = this.lifecycle
      .persist(() => this.bus.send(event, request, trace))
      .finally(() => this.inFlight.delete(key));
    const handOver = { submission, done };
    this.inFlight.set(key, handOver);
    this.lifecycle.spawn('a request over HTTP', done);
    return handOver;
  }

  /** After this the request survives a crash. */
  async store(handOver: HandOver): Promise<void> {
    await this.pending.add(handOver.submission);
    // A failure is logged where the hand-over began, and leaves the row due.
    const marked = this.held.during(requestKey(handOver.submission.request), handOver.done).then(
      () => this.markHandedOver(handOver.submission),
      () => {},
    );
    this.lifecycle.spawn('marking as handed over', marked);
  }

  private async resend(submission: Submission): Promise<void> {
    const key = requestKey(submission.request);
    if (this.inFlight.has(key)) return;
    await Trace.start('gateway.resend', submission.request.origin.traceparent).around((trace) =>
      this.held.during(key, this.start(submission, trace).done),
    );
    await this.markHandedOver(submission);
  }

  private markHandedOver({ request }: Submission): Promise<void> {
    return this.lifecycle.persist(() => this.pending.markHandedOver(requestKey(request)));
  }
}
