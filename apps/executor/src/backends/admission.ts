import { Injectable } from '@nestjs/common';
import type { Tool } from '@reach/catalog';
import { deadlineExceeded, reachError, type ReachError } from '@reach/contracts';
import { bucket, Counters } from '@reach/counters';
import { Lifecycle, type Release } from '@reach/runtime';
import { Backends } from './backends.ts';

const FULL_QUEUE_RETRY_MS = 1000;

/** A rate holds before the queue, where waiting costs no place, and again after it, where a stall has bunched calls. */
type Gate = 'queue' | 'backend';

/** The waits that protect a backend. A write goes through them before its claim, so a crash here leaves no doubt. */
@Injectable()
export class Admission {
  constructor(
    private readonly backends: Backends,
    private readonly counters: Counters,
    private readonly lifecycle: Lifecycle,
  ) {}

  /** Books a turn under the tool's rate limit, across replicas. Returns the wait for it, or why there is none. */
  async bookTurn(tool: Tool, deadline: number, gate: Gate = 'backend'): Promise<number | ReachError> {
    const rate = tool.manifest.execution.rate_limit;
    if (!rate) return 0;
    const limit = bucket(`${gate}:${tool.revision.tenant}:${tool.name}`, rate, Math.max(0, deadline - Date.now()));
    const { exceeded, waitMs } = await this.counters.take([limit]);
    if (exceeded === undefined) return waitMs;
    const message = `${tool.name} takes ${rate.qps} calls a second, and this call's turn would come after its deadline.`;
    return reachError('quota_exceeded', message, { dimension: 'tool', retry_after_ms: waitMs });
  }

  /** Waits for the tool's rate limit, and then for a place at its backend. */
  async enter(tool: Tool, deadline: number): Promise<Release | ReachError> {
    if (Date.now() >= deadline) return deadlineExceeded();
    // An open breaker refuses the call later, once a repeated write has had the chance of a replay. It needs no turn.
    if (tool.isBuiltIn || this.backends.breakerFor(tool).isOpen) return () => {};
    const { rate_limit: rate } = tool.manifest.execution;
    const tooLate = rate && (await this.awaitTurn(tool, deadline, 'queue'));
    if (tooLate) return tooLate;

    const { slots, config } = this.backends.of(tool);
    const slot = await slots.take(deadline, config.queue);
    if (slot === 'late') return deadlineExceeded();
    if (slot === 'full') {
      return reachError('unavailable', `The backend of ${tool.name} has too many calls waiting.`, {
        retry_after_ms: FULL_QUEUE_RETRY_MS,
      });
    }
    let isKept = false;
    try {
      const refusal = rate && (await this.awaitTurn(tool, deadline, 'backend'));
      if (refusal) return refusal;
      const ramp = await this.backends.breakerFor(tool).ramp.take(deadline);
      if (typeof ramp !== 'function') return deadlineExceeded();
      isKept = true;
      return () => {
        ramp();
        slot();
      };
    } finally {
      if (!isKept) slot();
    }
  }

  private async awaitTurn(tool: Tool, deadline: number, gate: Gate): Promise<ReachError | undefined> {
    const turn = await this.bookTurn(tool, deadline, gate);
    if (typeof turn !== 'number') return turn;
    if (turn) await this.lifecycle.sleep(turn);
    return undefined;
  }
}
