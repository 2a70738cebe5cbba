import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { Bus } from '@reach/bus';
import { Catalog, tenantTuningOf, tuningOf } from '@reach/catalog';
import {
  type AcceptedRequest,
  type Answer,
  type AskRequest,
  type CallRequest,
  digest,
  MayJoinAsk,
  MINUTE_MS,
  modelView,
  parseStored,
  requestKey,
  RouteAsk,
  RouteCall,
  stringifyJson,
} from '@reach/contracts';
import { Lifecycle } from '@reach/runtime';
import { RequestStates } from '@reach/status';
import type { Trace } from '@reach/telemetry';
import { answersResends } from './open-flows.rules.ts';
import { OpenFlowsStore } from './open-flows.store.ts';
import type { Submission } from './pending.store.ts';
import { type Reply, RequestDesk } from './request-desk.ts';

const NOT_FINAL: unknown[] = ['running', 'awaiting_approval', 'unknown'];
/** Equal asks that may not join each other would otherwise take turns at the key. */
const TRIES_AT_KEY = 3;

export interface CallReply extends Reply {
  /** The id that it went under, if it was a flow or an ask that may write, with neither id nor key. */
  flowId?: string;
}

/** The ledger joins single writes, so a resent flow or ask would repeat the steps that have ended. It gets the first's id. */
@Injectable()
export class OpenFlows implements OnApplicationBootstrap {
  constructor(
    private readonly bus: Bus,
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
    const flowId = isBlind ? await this.idForCall(request) : undefined;
    if (!flowId) return this.desk.submit({ event: RouteCall, request }, waitMs, trace);
    return this.submitAs({ event: RouteCall, request: { ...request, id: flowId } }, request.id, waitMs, trace);
  }

  async submitAsk(request: AskRequest, waitMs: number, trace: Trace): Promise<CallReply> {
    const id = request.origin.withoutId ? await this.idForAsk(request, trace) : request.id;
    return this.submitAs({ event: RouteAsk, request: { ...request, id } }, request.id, waitMs, trace);
  }

  /** Once an MCP client has a flow's result, the same call is a new one. */
  async noteSeen(answer: Answer): Promise<void> {
    const { request_id: id, status } = modelView(answer).view;
    // The answer matters more, and a row that stays is outdated soon.
    if (!NOT_FINAL.includes(status)) await this.store.delete(id as string).catch(() => {});
  }

  private async submitAs(submission: Submission, ownId: string, waitMs: number, trace: Trace): Promise<CallReply> {
    const flowId = submission.request.id;
    const { settled, body } = await this.desk.submit(submission, waitMs, trace);
    const replayed = settled && flowId !== ownId;
    return { flowId, settled, body: replayed ? stringifyJson({ ...parseStored<Answer>(body), replayed }) : body };
  }

  private async idForCall(request: CallRequest): Promise<string | undefined> {
    const called = (await this.catalog.current(request.caller.tenant))?.findTool(request.tool);
    return called?.flow && called.isWrite ? this.idFor(request, tuningOf(called).derived_key_window_ms) : undefined;
  }

  private async idForAsk(request: AskRequest, trace: Trace): Promise<string> {
    const { caller, session } = request;
    const revision = await this.catalog.current(caller.tenant);
    // Without a model only a yes runs a write, and a second yes runs nothing.
    if (!revision?.settings.models.main) return request.id;
    return this.idFor(request, tenantTuningOf(revision).derived_key_window_ms, (id) =>
      this.bus.ask(MayJoinAsk, { caller, session, id }, trace),
    );
  }

  private async idFor(
    { id, caller, origin, fingerprint }: AcceptedRequest,
    windowMs: number,
    mayJoin?: (firstId: string) => Promise<boolean>,
  ): Promise<string> {
    const key = digest(caller.tenant, caller.agent, fingerprint);
    for (let tries = 0; tries < TRIES_AT_KEY; tries++) {
      const first = await this.store.take(key, { id, via: origin.via });
      if (first.id === id) break;
      const state = await this.states.find(requestKey({ caller, id: first.id }));
      const isOpen = !state || answersResends(state, { via: first.via, windowMs }, Date.now());
      if (isOpen && (!mayJoin || (await mayJoin(first.id)))) return first.id;
      await this.store.delete(first.id);
    }
    return id;
  }
}
