import { Injectable } from '@nestjs/common';
import { Bus } from '@reach/bus';
import { Catalog, CatalogStore, isAsPublished } from '@reach/catalog';
import {
  adminAction,
  type Caller,
  type Catalogued,
  digest,
  type DraftFinding,
  type HistoryEntry,
  nameOf,
  type Plan,
  Problem,
  type Publishing,
  RecordAudit,
} from '@reach/contracts';
import type { Trace } from '@reach/telemetry';
import {
  changesBetween,
  checkDraft,
  describeErrors,
  type Draft,
  fingerprintsIn,
  hasErrors,
  NO_ADDITIONS,
} from '@reach/workspace';
import { PolicyReplay } from '../access/policy-replay.ts';

/** A draft, or what is wrong with its form. For a rollback it is the entry to restore. */
type Drafting = (current: Catalogued | undefined) => Promise<Draft | Catalogued | DraftFinding[]>;

const overtaken = () =>
  new Problem('conflict', 'Someone else has published since this change was planned. Look at the changes again.');

/** The one way of every change to a running catalog: draft, check, compare, publish, record. */
@Injectable()
export class Publications {
  constructor(
    private readonly bus: Bus,
    private readonly catalog: Catalog,
    private readonly store: CatalogStore,
    private readonly replay: PolicyReplay,
  ) {}

  /** The newest entry, unless a number is given. */
  async find(tenant: string, number?: number): Promise<Catalogued | undefined> {
    const entry = await this.store.entry(tenant, number);
    return entry && this.store.withDefinition(tenant, entry);
  }

  async publish(
    caller: Caller,
    action: HistoryEntry['action'],
    request: Publishing,
    trace: Trace,
    drafting: Drafting,
  ): Promise<Plan> {
    const { tenant } = caller;
    const current = await this.find(tenant);
    const base = current?.number ?? 0;
    if ((request.base ?? base) !== base) throw overtaken();

    const draft = await drafting(current);
    const plan: Plan = Array.isArray(draft)
      ? { base, findings: draft, changes: [], added: current?.added ?? NO_ADDITIONS }
      : {
          base,
          findings: await this.check(tenant, draft, current),
          changes: await changesBetween(current?.definition, draft.definition),
          added: draft.added,
        };
    if (Array.isArray(draft) || hasErrors(plan.findings)) {
      if (request.dry_run) return plan;
      throw new Problem('invalid_request', `The draft has mistakes:\n${describeErrors(plan.findings)}`);
    }
    const { definition, added } = draft;
    const restores = 'number' in draft ? draft : undefined;
    if (request.dry_run) {
      // A tenant that has left the workspace keeps its history, and publishing serves it again.
      const isServed = this.catalog.has(tenant);
      return plan.changes.length
        ? { ...plan, replay: await this.replay.run(tenant, definition) }
        : { ...plan, unchanged: isServed && !restores && isAsPublished(current, digest(definition), added) };
    }

    const { note } = request;
    const fingerprints = await fingerprintsIn(...(current ? [current.definition] : []), definition);
    const publication = { action, definition, added, note, restores, fingerprints, by: nameOf(caller) };
    const published = await this.store.commit(tenant, current, publication);
    if (!published) throw overtaken();
    await this.catalog.refresh();
    if (published.number !== base) {
      const details = { ...published, previous: current?.revision, changes: plan.changes.length, note };
      await this.bus.send(RecordAudit, adminAction(caller, action, details), trace);
    }
    return { ...plan, published };
  }

  /** What was current once has passed its checks, and a rollback must work when it is needed. */
  private async check(tenant: string, draft: Draft | Catalogued, current?: Catalogued): Promise<DraftFinding[]> {
    if ('number' in draft) return [];
    const published = await this.store.fingerprints(tenant);
    return checkDraft(tenant, draft.definition, { current: current?.definition, published });
  }
}
