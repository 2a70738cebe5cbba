import { Injectable } from '@nestjs/common';
import type { Allowed, Reason, Revision, Tool } from '@reach/catalog';
import {
  type AcceptedRequest,
  DAY_MS,
  type RefusedCall,
  requestKey,
  type RoutedCall,
  type Spender,
} from '@reach/contracts';
import { Counters } from '@reach/counters';
import { Lifecycle } from '@reach/runtime';
import { quotaExceeded, quotasFor } from './quota.rules.ts';
import { Reserves } from './reserves.ts';
import { budgetSpendings, type Spending, writesTally } from './tally.rules.ts';
import { TallyStore } from './tally.store.ts';

type Refusal = RefusedCall['refusal'];

export const subjectsOf = ({ caller: { tenant, agent, user }, session }: Spender) => ({ tenant, agent, user, session });

/** With the fingerprint, or other content under a charged id would go free. */
export const chargeIdOf = (request: AcceptedRequest): string => `${requestKey(request)}/${request.fingerprint}`;

/** Charges calls to their quotas and budgets. Copies of a write are charged as one. */
@Injectable()
export class Meter {
  constructor(
    private readonly counters: Counters,
    private readonly tallies: TallyStore,
    private readonly reserves: Reserves,
    private readonly lifecycle: Lifecycle,
  ) {}

  /** Counts the call, and waits for its turn. */
  async admit(tool: Tool, call: RoutedCall, now: number): Promise<{ refusal?: Refusal; repeated?: boolean }> {
    // A read's copy reaches the backend, so it counts.
    const { refusal, waitMs, repeated } = await this.count(tool.revision, call, tool.isWrite, now);
    if (waitMs) await this.lifecycle.sleep(waitMs);
    return { refusal, repeated };
  }

  /** Counts a call or an ask, and books its turn. With `copiesAsOne`, only the first copy is counted. */
  async count(
    revision: Revision,
    call: AcceptedRequest & Spender & { deadline: number },
    copiesAsOne: boolean,
    now: number,
  ): Promise<{ refusal?: Refusal; waitMs?: number; repeated?: boolean }> {
    const { via, counted } = call.origin;
    const leftMs = call.deadline - now;
    // A request topic is a queue, so its calls wait their turn, as steps do. An HTTP caller is told when to come back.
    const patienceMs = via === 'kafka' || via === 'service' ? leftMs : 0;
    const quotas = counted ? [] : quotasFor(revision, subjectsOf(call), patienceMs, now);
    // A copy that comes after the deadline is refused uncounted.
    const once = copiesAsOne ? { key: `once:${chargeIdOf(call)}`, forMs: Math.min(leftMs, DAY_MS) } : undefined;
    const limits = quotas.map(({ limit }) => limit);
    const { exceeded, waitMs, repeated } = await this.counters.take(limits, once);
    const quota = exceeded === undefined ? undefined : quotas[exceeded];
    if (quota)
      return { refusal: { status: 'rejected', error: quotaExceeded(quota.reached, waitMs), rule: quota.rule } };
    return { waitMs, repeated };
  }

  /** Takes from the budgets, and from the writes that need no approval unless the call has one. All or nothing. */
  async spend({ tool, call, spends }: Allowed, repeated = false): Promise<{ refusal?: Refusal; waits?: Reason }> {
    const isCounted = tool.isWrite && tool.risk === 'medium' && !call.approval;
    if (!isCounted && !spends.length) return {};
    const now = Date.now();
    const subjects = subjectsOf(call);
    const spendings: Spending[] = budgetSpendings(tool.revision, spends, subjects, now);
    const writes = isCounted && writesTally(tool.revision, subjects);
    // A copy's original may have died uncounted. The tally can tell that from the ledger, and a reserve can't.
    if (writes && (repeated || !(await this.reserves.take(writes)))) spendings.push({ ...writes, amount: '1' });
    if (!spendings.length) return {};

    const { exceeded } = await this.tallies.charge({ id: chargeIdOf(call), request: requestKey(call), spendings });
    const full = exceeded === null ? undefined : spendings[exceeded];
    if (!full) return {};
    const { rule, reached, resetsAt, amount, max = Infinity } = full;
    if (resetsAt === undefined) return { waits: { rule, reason: `${reached}.` } };
    // No wait helps a call that is larger than the whole budget.
    const error = quotaExceeded(reached, resetsAt - now);
    const final = Number(amount) > max && { retryable: false, retry_after_ms: undefined };
    return { refusal: { status: 'rejected', error: { ...error, ...final }, rule } };
  }
}
