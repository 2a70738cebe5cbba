import { Controller, type OnApplicationBootstrap } from '@nestjs/common';
import { On } from '@reach/bus';
import { Catalog } from '@reach/catalog';
import {
  type AcceptedRequest,
  ChargeModelTokens,
  CheckModelTokens,
  CountAsk,
  type Ended,
  endedFor,
  type EventData,
  isoTime,
  MINUTE_MS,
  type ReachError,
  ReadUsage,
  RefundCall,
  type Spender,
  type Subjects,
  type Usage,
} from '@reach/contracts';
import { Counters, type Reading } from '@reach/counters';
import { Lifecycle } from '@reach/runtime';
import { chargeIdOf, Meter, subjectsOf } from './meter.ts';
import { quotaExceeded, quotasFor } from './quota.rules.ts';
import { budgetTally, type Tally, tokenTallies, writesTally } from './tally.rules.ts';
import { TallyStore } from './tally.store.ts';

type Metered = Pick<Tally, 'rule' | 'max' | 'resetsAt'>;

function usageOf({ rule, max, resetsAt }: Metered, reading: Reading | undefined, now: number): Usage {
  const resets = resetsAt ?? (reading?.leftMs ? now + reading.leftMs : undefined);
  const resetsText = resets === undefined ? undefined : isoTime(resets);
  return { rule, used: reading?.count ?? 0, limit: max, resets_at: resetsText };
}

@Controller()
export class UsageHandler implements OnApplicationBootstrap {
  constructor(
    private readonly catalog: Catalog,
    private readonly counters: Counters,
    private readonly meter: Meter,
    private readonly tallies: TallyStore,
    private readonly lifecycle: Lifecycle,
  ) {}

  onApplicationBootstrap(): void {
    this.lifecycle.every('the retention of tallies', 10 * MINUTE_MS, () => this.tallies.deleteOld());
  }

  /** Permission hears only of writes that had no effect of their own. */
  @On(endedFor('permission'))
  ended({ request }: Ended): Promise<void> {
    return this.refund(request);
  }

  @On(RefundCall)
  refund(request: AcceptedRequest): Promise<void> {
    return this.tallies.refund(chargeIdOf(request));
  }

  @On(CountAsk)
  async countAsk(ask: EventData<typeof CountAsk>): Promise<{ refusal?: ReachError; waitMs?: number }> {
    const revision = await this.catalog.expect(ask.caller.tenant);
    const { refusal, waitMs } = revision ? await this.meter.count(revision, ask, true, Date.now()) : {};
    return { refusal: refusal?.error, waitMs };
  }

  @On(CheckModelTokens)
  async checkTokens(spender: Spender): Promise<{ refusal?: ReachError }> {
    const now = Date.now();
    const limited = (await this.tokenTalliesOf(spender, now)).filter(({ max }) => max !== undefined);
    const readings = limited.length ? await this.tallies.read(limited) : [];
    const full = limited.find(({ max = Infinity }, index) => (readings[index]?.count ?? 0) >= max);
    return full ? { refusal: quotaExceeded(full.reached, (full.resetsAt ?? now) - now) } : {};
  }

  /** The tokens are used already, so no limit refuses them. */
  @On(ChargeModelTokens)
  async chargeTokens({ id, tokens, ...spender }: EventData<typeof ChargeModelTokens>): Promise<void> {
    const tallies = await this.tokenTalliesOf(spender, Date.now());
    const spendings = tallies.map((tally) => ({ ...tally, max: undefined, amount: `${tokens}` }));
    const { tenant, agent } = spender.caller;
    if (tokens > 0 && spendings.length) await this.tallies.charge({ id: `tokens:${tenant}/${agent}/${id}`, spendings });
  }

  @On(ReadUsage)
  async read(subjects: Subjects): Promise<Usage[]> {
    const revision = await this.catalog.expect(subjects.tenant);
    if (!revision) return [];
    const now = Date.now();
    const { agent, user } = subjects;
    const windows = quotasFor(revision, subjects, 0, now).flatMap(({ rule, limit, resetsAt }) =>
      'max' in limit ? { ...limit, rule, resetsAt } : [],
    );
    const budgets = Object.entries(revision.settings.budgets).filter(
      ([, { per }]) => per === 'tenant' || agent !== undefined || (per === 'user' && user !== undefined),
    );
    const tallies = [
      ...(agent === undefined ? [] : [writesTally(revision, { ...subjects, agent })]),
      ...tokenTallies(revision, subjects, now),
      ...budgets.map(([name]) => budgetTally(revision, name, subjects, now)),
    ];
    const readings = (await Promise.all([this.counters.read(windows), this.tallies.read(tallies)])).flat();
    return [...windows, ...tallies].map((metered, index) => usageOf(metered, readings[index], now));
  }

  private async tokenTalliesOf(spender: Spender, now: number): Promise<Tally[]> {
    const revision = await this.catalog.expect(spender.caller.tenant);
    return revision ? tokenTallies(revision, subjectsOf(spender), now) : [];
  }
}
