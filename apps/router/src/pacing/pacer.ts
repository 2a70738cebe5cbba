import { Injectable } from '@nestjs/common';
import { Bus } from '@reach/bus';
import { quotaLevelsOf, type Tool } from '@reach/catalog';
import {
  deadlineExceeded,
  reachError,
  type ReachError,
  requestKey,
  type RequestSignal,
  type RoutedCall,
} from '@reach/contracts';
import { Signals } from '@reach/counters';
import { BusyMap, Lifecycle, type Release, Slots } from '@reach/runtime';
import { HeldRuns } from '../runs/held-runs.ts';

/** The most that one of several backends may hold of its tenant's calls in flight, so a hung one leaves room. */
const BACKEND_SHARE = 0.75;
/** The same for a tool with a rate limit, whose backlog would otherwise stand before its backend's other tools. */
const RATE_LIMITED_SHARE = 0.5;
/** A topic can be paused, but HTTP callers keep coming. */
const MAX_WAITING_OVER_HTTP = 8192;
/** A slot is freed after this long even if the signal that its call has ended was lost. */
const LOST_SIGNAL_MS = 30_000;

/** Holds each tenant to its calls in flight, so its backlog stays in its own topic and out of the shared inboxes. */
@Injectable()
export class Pacer {
  private readonly channel = `pacer-${crypto.randomUUID()}`;
  private readonly slots = new BusyMap<string, Slots>();
  private readonly elsewhere = new BusyMap<string, { since: number; release: Release }>();
  /** If so, a call has ended by the time that it has been sent on. */
  private readonly endsInProcess: boolean;

  constructor(
    bus: Bus,
    private readonly signals: Signals,
    private readonly runs: HeldRuns,
    private readonly lifecycle: Lifecycle,
  ) {
    this.endsInProcess = bus.isLocal('permission') && bus.isLocal('executor');
    if (this.endsInProcess) return;
    signals.listen<RequestSignal>(this.channel, ({ key }) => this.free(key));
    lifecycle.every('freeing lost slots', 1000, async () => {
      const cutoff = signals.connected ? Date.now() - LOST_SIGNAL_MS : Infinity;
      for (const [key, { since }] of this.elsewhere.entries()) if (since < cutoff) this.free(key);
    });
  }

  /** Sends the call on when there is room, or says why it never will. */
  async pace(
    tool: Tool,
    call: RoutedCall,
    sendOn: (call: RoutedCall) => Promise<void>,
  ): Promise<ReachError | undefined> {
    const held: Release[] = [];
    const wanted = this.limitsOn(tool, call);
    const release = () => {
      for (const slot of held.splice(0)) slot();
      for (const [name] of wanted) if (this.slots.get(name)?.idle) this.slots.delete(name);
    };
    // Each way in has its own line, so a topic's backlog holds up neither a caller who waits nor a run that has begun.
    const { via, parent } = call.origin;
    const maxWaiting = via === 'kafka' || via === 'service' ? Infinity : MAX_WAITING_OVER_HTTP;
    let keep = false;
    try {
      for (const [name, size] of wanted) {
        const slot = await this.sized(name, size).take(call.deadline, maxWaiting, via);
        if (slot === 'late') return deadlineExceeded();
        if (slot === 'full')
          return reachError('quota_exceeded', 'Too many calls are waiting for their turn.', { retry_after_ms: 1000 });
        held.push(slot);
      }
      if (this.endsInProcess || !this.signals.connected) {
        await sendOn(call);
        return undefined;
      }

      // A read leaves no trace until it ends, so its run would take a slow one for lost and send it again.
      if (parent?.service === 'router') held.push(this.runs.hold(parent.id));
      const key = requestKey(call);
      this.free(key);
      this.elsewhere.set(key, { since: Date.now(), release });
      await sendOn({ ...call, origin: { ...call.origin, watchers: [...call.origin.watchers, this.channel] } });
      keep = true;
      return undefined;
    } finally {
      if (!keep) release();
    }
  }

  /**
   * The narrowest comes first, so that a caller's backlog holds none of the slots that it shares with others.
   * Built-in tools have slots apart, so that a full tenant can still cancel and look up.
   */
  private limitsOn({ revision, manifest, isBuiltIn }: Tool, { caller, session }: RoutedCall): [string, number][] {
    const { tenant, settings, backends } = revision;
    const limit = settings.quotas.in_flight;
    const backend = `${tenant}/${manifest.backend}`;
    if (isBuiltIn) return [[backend, limit]];
    const limits = quotaLevelsOf(revision, { ...caller, session }).flatMap(({ key, quotas }): [string, number][] =>
      quotas.in_flight ? [[key, quotas.in_flight]] : [],
    );
    const shares: [string, number][] = [];
    const qps = manifest.execution.rate_limit?.qps ?? Infinity;
    if (qps < limit) shares.push([`${backend} ${manifest.name}`, Math.ceil(Math.max(qps, limit * RATE_LIMITED_SHARE))]);
    if (backends.size > 1) shares.push([backend, Math.max(1, Math.floor(limit * BACKEND_SHARE))]);
    return limits.toSpliced(-1, 0, ...shares);
  }

  private sized(name: string, size: number): Slots {
    const slots = this.slots.getOrInsertComputed(name, () => new Slots(size, this.lifecycle));
    slots.size = size;
    return slots;
  }

  private free(key: string): void {
    this.elsewhere.get(key)?.release();
    this.elsewhere.delete(key);
  }
}
