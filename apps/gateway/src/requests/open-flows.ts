import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { Catalog, tuningOf } from '@reach/catalog';
import {
  type Answer,
  type CallRequest,
  digest,
  MINUTE_MS,
  modelView,
  parseStored,
  requestKey,
  RouteCall,
  stringifyJson,
} from '@reach/contracts';
import { Lifecycle } from '@reach/runtime';
import { RequestStates } from '@reach/status';
import type { Trace } from '@reach/telemetry';
import { answersResends } from './open-flows.rules.ts';
import { OpenFlowsStore } from './open-flows.store.ts';
import { type Reply, RequestDesk } from './request-desk.ts';

const NOT_FINAL: unknown[] = ['running', 'awaiting_approval', 'unknown'];

export interface CallReply extends Reply {
  /** The id that it went under, if it called a flow that writes, with neither id nor key. */
  flowId?: string;
}

/** The ledger joins single writes, so a resent flow would repeat the steps that have ended. It gets the first's id. */
@Injectable()
export class OpenFlows implements OnApplicationBootstrap {
  constructor(
    private readonly desk: RequestDesk,
    private readonly store: OpenFlowsStore,
    private readonly catalog: Catalog,
    private readonly states: RequestStates,
    private readonly lifecycle: Lifecycle,
  ) {}

  onApplicationBootstrap(): void {
    this.lifecycle.every('the retention of open flows', 10 * MINUTE_MS, () => this.store.deleteOld());
  }

  /** Submits any call. One that is a resend of an open flow is answered by that. */
  async submit(request: CallRequest, waitMs: number, trace: Trace): Promise<CallReply> {
    const isBlind = request.origin.withoutId && request.idempotencyKey === undefined;
    const flowId = isBlind ? await this.idFor(request) : undefined;
    if (!flowId) return this.desk.submit({ event: RouteCall, request }, waitMs, trace);
    const submission = { event: RouteCall, request: { ...request, id: flowId } };
    const { settled, body } = await this.desk.submit(submission, waitMs, trace);
    const replayed = settled && flowId !== request.id;
    return { flowId, settled, body: replayed ? stringifyJson({ ...parseStored<Answer>(body), replayed }) : body };
  }

  /** Once an MCP client has a flow's result, the same call is a new one. */
  async noteSeen(answer: Answer): Promise<void> {
    const { request_id: id, status } = modelView(answer).view;
    // The answer matters more, and a row that stays is outdated soon.
    if (!NOT_FINAL.includes(status)) await this.store.delete(id as string).catch(() => {});
  }

  private async idFor({ id, caller, origin, tool, fingerprint }: CallRequest): Promise<string | undefined> {
    const called = (await this.catalog.current(caller.tenant))?.findTool(tool);
    if (!called?.flow || !called.isWrite) return undefined;

    const windowMs = tuningOf(called).derived_key_window_ms;
    for (const key = digest(caller.tenant, caller.agent, fingerprint); ;) {
      const first = await this.store.take(key, { id, via: origin.via });
      const state = first.id === id ? undefined : await this.states.find(requestKey({ caller, id: first.id }));
      if (!state || answersResends(state, { via: first.via, windowMs }, Date.now())) return first.id;
      await this.store.delete(first.id);
    }
  }
}
