import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { Catalog, type FollowUpVariables } from '@reach/catalog';
import {
  type DecidedCall,
  encodeAnswer,
  eventData,
  type FollowUp,
  type JsonObject,
  MINUTE_MS,
  type Outcome,
  parseStored,
  reachError,
  type Resolution,
  stringifyJson,
} from '@reach/contracts';
import { Database, pollDueRows } from '@reach/database';
import { Lifecycle } from '@reach/runtime';
import { Results } from '@reach/service';
import { RequestStates } from '@reach/status';
import { log, Trace } from '@reach/telemetry';
import { AuditLog } from '../audit/audit-log.ts';
import { Invoker } from '../calls/invoker.ts';
import { unknown } from '../calls/outcome.ts';
import { Publisher } from '../calls/publisher.ts';
import type { DueRow, Report, Task } from '../ledger/ledger-row.ts';
import { outcomeOf, presentTo } from '../ledger/ledger.rules.ts';
import { DUE_CALLS, LedgerStore } from '../ledger/ledger.store.ts';
import { Ledger } from '../ledger/ledger.ts';
import { ClaimedCalls, type GrantedEntry } from '../writes/claimed-calls.ts';
import { argumentsOf, nextLookMs, provesSuccess, taskOutcome, taskOverdue, variablesFor } from './follow-up.rules.ts';

interface Due {
  row: DueRow;
  entry: GrantedEntry;
  task?: Task;
  report?: Report;
  trace: Trace;
}

/** All that happens to a call after its delivery: lapsed claims, long tasks, the outbox, and what follows `unknown`. */
@Injectable()
export class DueCalls implements OnApplicationBootstrap {
  constructor(
    private readonly catalog: Catalog,
    private readonly database: Database,
    private readonly store: LedgerStore,
    private readonly ledger: Ledger,
    private readonly states: RequestStates,
    private readonly claimed: ClaimedCalls,
    private readonly invoker: Invoker,
    private readonly publisher: Publisher,
    private readonly audit: AuditLog,
    private readonly results: Results,
    private readonly lifecycle: Lifecycle,
  ) {}

  onApplicationBootstrap(): void {
    pollDueRows<DueRow>(this.database, this.lifecycle, { ...DUE_CALLS, handle: (row) => this.handle(row) });
  }

  async handle(row: DueRow): Promise<void> {
    const call = parseStored<DecidedCall>(row.call);
    const revision = await this.catalog.of(call);
    await Trace.start('executor.follow-up', call.origin.traceparent).around(async (trace) => {
      if (row.state === 'held') return this.publisher.publish({ call }, { heldEpoch: row.epoch }, trace);
      if (row.event && !row.published) {
        const stored = { call, event: row.event, status: row.status ?? undefined };
        await this.publisher.publish({ call, tool: revision.findTool(call.tool) }, stored, trace);
      }
      if (!('grant' in call)) return this.postpone(row);
      const entry = { call, tool: revision.tool(call.tool), recovered: true };
      const due: Due = { row, entry, trace, task: parseOptional(row.task), report: parseOptional(row.report) };
      if (row.state === 'settled') return row.status === 'unknown' ? this.followUnknown(due) : this.postpone(row);
      if (due.report) return this.settle(due, due.report.outcome);
      if (due.task) return this.followTask(due, due.task);
      return this.publisher.publish(entry, await this.claimed.takeOver(entry, row.epoch, trace), trace);
    });
  }

  private async followTask(due: Due, task: Task): Promise<void> {
    const { row, entry } = due;
    const { call, tool } = entry;
    if ('joins' in task) {
      const holder = await this.store.find(task.joins);
      if (!holder)
        return this.settle(due, unknown(reachError('interrupted', 'The record of the earlier request is gone.')));
      return holder.state === 'settled'
        ? this.settle(due, outcomeOf(holder))
        : this.postpone(row, Math.min(nextLookMs(row.ageMs), MINUTE_MS));
    }
    const poll = tool.manifest.long_running?.poll;
    const seen = poll && (await this.look(due, poll, variablesFor(call, task.started)));
    const outcome = seen && taskOutcome(tool, seen);
    if (outcome) return this.settle(due, outcome);
    const leftMs = task.until - Date.now();
    return leftMs > 0
      ? this.postpone(row, Math.min(leftMs, poll?.every_ms ?? Infinity))
      : this.settle(due, taskOverdue(tool, call, Date.now()));
  }

  private async followUnknown(due: Due): Promise<void> {
    const { row, entry, task, trace } = due;
    const { call, tool } = entry;
    const { reconcile } = tool.manifest;
    const joins = task && 'joins' in task ? task.joins : undefined;
    let { resolution } = row;
    if (!resolution) {
      const isLooking = joins !== undefined || (reconcile !== undefined && row.ageMs < reconcile.for_ms);
      const report =
        due.report ?? (isLooking ? await (joins ? this.reportOfHolder(joins) : this.reconcile(due)) : undefined);
      if (!report) return this.postpone(row, isLooking ? nextLookMs(row.ageMs) : undefined);

      const { outcome, ...source } = report;
      const status = outcome.status === 'succeeded' ? 'succeeded' : 'failed';
      resolution = encodeAnswer(
        'reach.resolution',
        call,
        { ...presentTo(entry, outcome), ...source, status },
        Date.now(),
      );
      const stored = await this.store.resolve(
        row.id,
        row.epoch,
        status,
        stringifyJson({ ...outcome, status }),
        resolution,
      );
      if (!stored) return this.ledger.report(row.id, report);
      log.info(
        { tenant: call.caller.tenant, request_id: call.id, status, by: source.by, trace_id: trace.id },
        'resolution',
      );
    }
    const { status } = parseStored<Resolution>(eventData(resolution));
    await this.audit.recordResolution(call, resolution, trace);
    await this.results.announce({ request: call, kind: 'resolution', status, event: resolution }, trace);
    await this.postpone(row);
  }

  private async reconcile(due: Due): Promise<Report | undefined> {
    const { call, tool } = due.entry;
    const started = due.task && 'started' in due.task ? due.task.started : null;
    const seen =
      tool.manifest.reconcile && (await this.look(due, tool.manifest.reconcile, variablesFor(call, started)));
    return seen && provesSuccess(tool, seen) ? { by: 'reconcile', outcome: { status: 'succeeded' } } : undefined;
  }

  /** A call that joined an `unknown` is resolved with it. */
  private async reportOfHolder(id: string): Promise<Report | undefined> {
    const resolution = (await this.states.find(id))?.resolution;
    const holder = resolution && (await this.store.find(id));
    if (!holder) return undefined;
    const { by, operator, note } = parseStored<Resolution>(eventData(resolution));
    return { by, operator, note, outcome: outcomeOf(holder) };
  }

  /** Runs a read under the call's own grant. Returns the variables with its answer, or nothing if it failed. */
  private async look(
    { entry, trace }: Due,
    followUp: FollowUp,
    variables: FollowUpVariables,
  ): Promise<FollowUpVariables | undefined> {
    const { call, tool } = entry;
    let args: JsonObject;
    try {
      args = argumentsOf(followUp)(variables);
    } catch (error) {
      log.warn(
        { tool: tool.name, cause: (error as Error).message, trace_id: trace.id },
        "a follow-up's arguments can't be computed",
      );
      return undefined;
    }
    const request = { tool: tool.revision.tool(followUp.tool), caller: call.caller, arguments: args };
    const { outcome } = await this.invoker.read(request, Date.now() + MINUTE_MS, trace);
    return outcome.status === 'succeeded' ? { ...variables, body: outcome.output ?? null } : undefined;
  }

  private async settle({ row, entry, task, trace }: Due, outcome: Outcome): Promise<void> {
    // A slow poll can outlast its turn with the row. As a report, its news reaches whoever has the row then.
    if (row.state === 'waiting' && outcome.status !== 'unknown' && !row.report)
      await this.ledger.report(row.id, { by: 'late_answer', outcome });
    await this.publisher.publish(
      entry,
      await this.ledger.advance(entry, row.epoch, { outcome, task, attempts: [] }),
      trace,
    );
  }

  private async postpone({ id, epoch }: DueRow, dueInMs?: number): Promise<void> {
    await this.store.postpone(id, epoch, dueInMs);
  }
}

const parseOptional = <T>(text: string | null): T | undefined => (text === null ? undefined : parseStored<T>(text));
