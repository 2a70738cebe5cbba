import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { Bus } from '@reach/bus';
import { Catalog, noticeOf } from '@reach/catalog';
import {
  type Approval,
  type DecidedCall,
  encodeAnswer,
  ExecuteCall,
  type HeldCall,
  isoTime,
  MINUTE_MS,
  parseStored,
  reachError,
  refuse,
} from '@reach/contracts';
import { Database, pollDueRows } from '@reach/database';
import { Tokens } from '@reach/identity';
import { Lifecycle } from '@reach/runtime';
import { Trace } from '@reach/telemetry';
import { Meter } from '../quotas/meter.ts';
import { ApprovalNews } from './approval-news.ts';
import { afterApproval, bindingOf, describe, release } from './approval.rules.ts';
import { approvalIn, type ApprovalRow, ApprovalStore, DUE_APPROVALS } from './approval.store.ts';

type Closing = Pick<Approval, 'state' | 'decided_by' | 'note'>;

/** An approval's life: it is opened, closed once, and its decision is carried to the ledger. */
@Injectable()
export class Approvals implements OnApplicationBootstrap {
  private readonly inHand = new Map<string, Promise<void>>();

  constructor(
    private readonly bus: Bus,
    private readonly catalog: Catalog,
    private readonly database: Database,
    private readonly store: ApprovalStore,
    private readonly news: ApprovalNews,
    private readonly meter: Meter,
    private readonly tokens: Tokens,
    private readonly lifecycle: Lifecycle,
  ) {}

  onApplicationBootstrap(): void {
    pollDueRows<ApprovalRow>(this.database, this.lifecycle, {
      ...DUE_APPROVALS,
      handle: (row) => (row.decision ? this.carryOut(row) : this.close(row, { state: 'expired' })),
    });
    this.lifecycle.every('the retention of approvals', 10 * MINUTE_MS, () => this.store.deleteOld());
  }

  async open(call: HeldCall): Promise<ApprovalRow> {
    const { hold } = call;
    const tool = (await this.catalog.of(call)).tool(call.tool);
    const fields = {
      status: 'awaiting_approval',
      approval_id: hold.id,
      approval: noticeOf(hold, call.arguments),
    } as const;
    const progress = encodeAnswer('reach.progress', call, fields, hold.since);
    return this.lifecycle.persist(() => this.store.open(call, describe(tool, call), bindingOf(tool, call), progress));
  }

  /** Returns the approval as it then stands, and whether this attempt was the one that closed it. */
  async close(row: ApprovalRow, closing: Closing): Promise<{ approval: Approval; won: boolean }> {
    const { tenant } = parseStored<HeldCall>(row.call).caller;
    const decision = crypto.randomUUID();
    const closed = { ...approvalIn(row), ...closing, decided_at: isoTime(Date.now()) };
    const standing = await this.lifecycle.persist(async () => {
      await this.store.close(closed, decision);
      return (await this.store.find(tenant, row.id)) ?? row;
    });
    if (!standing.decision && closing.state !== 'expired')
      return { ...(await this.close(row, { state: 'expired' })), won: false };
    const won = standing.decision === decision;
    // The call may take long, and its approver need not wait for it.
    if (won) this.lifecycle.spawn('carrying out a decision', this.carryOut(standing));
    return { approval: approvalIn(standing), won };
  }

  /** Cancels it if it is pending, and resolves once this process has nothing more to do for it. */
  async finish(row: ApprovalRow): Promise<void> {
    if (!row.decision) await this.close(row, { state: 'cancelled' });
    await this.inHand.get(row.id);
  }

  /** It may run more than once, on any replica. The ledger's held row can be taken only once. */
  private carryOut(row: ApprovalRow): Promise<void> {
    return this.inHand.getOrInsertComputed(row.id, (id) => this.send(row).finally(() => this.inHand.delete(id)));
  }

  private async send(row: ApprovalRow): Promise<void> {
    const held = parseStored<HeldCall>(row.call);
    const approval = approvalIn(row);
    await Trace.start('permission.release', held.origin.traceparent).around(async (trace) => {
      const call = await this.decide(held, approval, row.binding);
      trace.set({ 'reach.approval': approval.state });
      await this.news.changed(held, approval, trace);
      await this.bus.send(ExecuteCall, call, trace, approval.resource);
    });
    await this.store.markCarriedOut(row.id);
  }

  private async decide(held: HeldCall, approval: Approval, binding: string): Promise<DecidedCall> {
    // What an admin did a moment before the decision counts too.
    await Promise.all([this.catalog.refresh(), this.tokens.revocations.refresh()]);
    const revision = await this.catalog.current(held.caller.tenant);
    const call = afterApproval(held, approval, revision);
    const judged = release(call, approval, binding, revision?.findTool(held.tool));
    if ('refusal' in judged) return judged;
    if (this.tokens.revocations.covers(call.caller, call.origin.receivedAt))
      return refuse(
        call,
        reachError('forbidden', "The requester's tokens were revoked while it waited."),
        'revocation',
      );
    const { refusal } = await this.meter.spend(judged);
    return refusal ? { ...call, refusal } : judged.call;
  }
}
