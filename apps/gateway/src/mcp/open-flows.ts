import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { Catalog } from '@reach/catalog';
import { type Answer, type CallRequest, digest, MINUTE_MS, modelView, parseStored, requestKey } from '@reach/contracts';
import { Lifecycle } from '@reach/runtime';
import { RequestStates } from '@reach/status';
import { answersResends } from './open-flows.rules.ts';
import { OpenFlowsStore } from './open-flows.store.ts';

const NOT_FINAL: unknown[] = ['running', 'awaiting_approval', 'unknown'];

/** The ledger joins single writes, so a resent flow would repeat the steps that have ended. It gets the first's id. */
@Injectable()
export class OpenFlows implements OnApplicationBootstrap {
  constructor(
    private readonly store: OpenFlowsStore,
    private readonly catalog: Catalog,
    private readonly states: RequestStates,
    private readonly lifecycle: Lifecycle,
  ) {}

  onApplicationBootstrap(): void {
    this.lifecycle.every('the retention of open flows', 10 * MINUTE_MS, () => this.store.deleteOld());
  }

  /** The id to send the request under. Nothing unless it calls a flow that writes, with neither id nor key. */
  async idFor({ id, caller, origin, tool, idempotencyKey, fingerprint }: CallRequest): Promise<string | undefined> {
    if (!origin.withoutId || idempotencyKey !== undefined) return undefined;
    const called = (await this.catalog.current(caller.tenant))?.findTool(tool);
    if (!called?.flow || !called.isWrite) return undefined;

    for (const key = digest(caller.tenant, caller.agent, fingerprint); ;) {
      const first = await this.store.take(key, id);
      const state = first === id ? undefined : await this.states.find(requestKey({ caller, id: first }));
      if (!state?.settled || answersResends(parseStored(state.event ?? ''), Date.now())) return first;
      await this.store.delete(first);
    }
  }

  /** Once a client has a flow's result, the same call is a new one. */
  async noteSeen(answer: Answer): Promise<void> {
    const { request_id: id, status } = modelView(answer).view;
    // The answer matters more, and a row that stays is outdated soon.
    if (!NOT_FINAL.includes(status)) await this.store.delete(id as string).catch(() => {});
  }
}
