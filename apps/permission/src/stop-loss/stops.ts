import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { policyDomainOf, type Reason, STOP_LOSS_RULE, stopLossOf, type Tool } from '@reach/catalog';
import { type Caller, MINUTE_MS } from '@reach/contracts';
import { Signals } from '@reach/counters';
import { Batcher, Lifecycle, oncePer } from '@reach/runtime';
import { stopIdOf, type StopRow, StopStore } from './stop.store.ts';

const CHANNEL = 'stops';
const POLL_MS = 1000;

const toolsInDomainOf = oncePer((tool: Tool) =>
  tool.revision.tools.filter((other) => policyDomainOf(other) === policyDomainOf(tool)).map(({ name }) => name),
);

/** Whose writes are under approval. Every replica keeps the list, so asking costs a call no round trip. */
@Injectable()
export class Stops implements OnApplicationBootstrap {
  private active = new Map<string, StopRow>();
  /** By stop id. A flood of strikes shares the one look that has not begun yet. */
  private readonly looks = new Map<string, { done: Promise<StopRow | undefined>; begun: boolean }>();
  // One at a time, so that an older list never replaces a newer one.
  private readonly refreshes = new Batcher<void>(async () => {
    this.active = new Map((await this.store.active()).map((row) => [row.id, row]));
  });

  constructor(
    private readonly store: StopStore,
    private readonly signals: Signals,
    private readonly lifecycle: Lifecycle,
  ) {}

  async onApplicationBootstrap(): Promise<void> {
    await this.refreshes.add();
    this.signals.listen(CHANNEL, () => this.lifecycle.spawn('following the stops', this.refreshes.add()));
    this.lifecycle.every('following the stops', POLL_MS, () => this.refreshes.add());
    this.lifecycle.every('the retention of stops', 10 * MINUTE_MS, () => this.store.deleteOld());
  }

  async reasonToHold(tool: Tool, caller: Caller): Promise<Reason | undefined> {
    if (tool.isBuiltIn || (!this.active.size && !this.looks.size)) return undefined;
    const id = stopIdOf(caller, policyDomainOf(tool));
    await this.looks.get(id)?.done.catch(() => {});
    const stop = this.active.get(id);
    if (!stop || !stopLossOf(tool.revision, caller.agent)) return undefined;
    return {
      rule: STOP_LOSS_RULE,
      reason: `After ${stop.reason}, this caller's writes in "${stop.domain}" need approval.`,
    };
  }

  /** Looks at the caller's record after a strike. Returns the stop, if this began one. */
  async consider(tool: Tool, caller: Caller): Promise<StopRow | undefined> {
    const id = stopIdOf(caller, policyDomainOf(tool));
    const earlier = this.looks.get(id);
    if (earlier && !earlier.begun) return earlier.done.then(() => undefined);
    const look = {
      begun: false,
      done: Promise.allSettled([earlier?.done]).then((): Promise<StopRow | undefined> => {
        look.begun = true;
        return this.lifecycle.persist(() => this.weigh(id, tool, caller));
      }),
    };
    this.looks.set(id, look);
    try {
      return await look.done;
    } finally {
      if (this.looks.get(id) === look) this.looks.delete(id);
    }
  }

  /** After a change in the table. Replicas that miss the signal see it at their next poll. */
  async announce(): Promise<void> {
    await this.refreshes.add();
    this.signals.broadcast(CHANNEL, null);
  }

  private async weigh(id: string, tool: Tool, caller: Caller): Promise<StopRow | undefined> {
    const limits = stopLossOf(tool.revision, caller.agent);
    if (!limits || this.active.has(id)) return undefined;
    const reached = await this.store.evidence(id, caller, toolsInDomainOf(tool), limits);
    if (!reached?.denials && !reached?.failures) return undefined;
    const reason = reached.denials
      ? `${limits.denials} denials in a row`
      : `over ${limits.failures} failures in a minute`;
    const stop = await this.store.begin(caller, policyDomainOf(tool), reason, limits.lastsMs);
    await this.announce();
    return stop;
  }
}
