import { Injectable } from '@nestjs/common';
import { Bus } from '@reach/bus';
import { auditRecordOf, Catalog } from '@reach/catalog';
import {
  type AuditPage,
  type AuditQuery,
  type AuditRecord,
  type Caller,
  type DecidedCall,
  answerEvent,
  type AnswerEvent,
  GetTrail,
  type HeldCall,
  parseStored,
  Problem,
  requestKey,
  type Trail,
} from '@reach/contracts';
import { isTransient } from '@reach/runtime';
import type { Trace } from '@reach/telemetry';
import { type AuditRow, AuditStore } from './audit.store.ts';

/** Turns rows into records, each redacted by the revision that its call ran under. */
@Injectable()
export class AuditReader {
  constructor(
    private readonly bus: Bus,
    private readonly catalog: Catalog,
    private readonly store: AuditStore,
  ) {}

  async search(tenant: string, query: AuditQuery): Promise<AuditPage> {
    const tool = (query.tool && (await this.catalog.expect(tenant))?.findTool(query.tool)?.name) ?? query.tool;
    const { rows, next } = await this.store.search(tenant, { ...query, tool });
    return { records: await Promise.all(rows.map((row) => this.recordOf(row))), next };
  }

  /** A backend's own words can hold anything, so only an admin is shown them. */
  async trail(caller: Caller, id: string, agent: string | undefined, isAdmin: boolean, trace: Trace): Promise<Trail> {
    const { tenant } = caller;
    const agents = agent === undefined ? [...((await this.catalog.expect(tenant))?.agents.keys() ?? [])] : [agent];
    const rows = await this.store.requests(agents.map((one) => requestKey({ caller: { tenant, agent: one }, id })));
    const [row] = rows;
    if (!row) throw new Problem('not_found', `There is no record of a request "${id}".`);
    if (rows.length > 1)
      throw new Problem(
        'conflict',
        `Name the agent: ${rows.map((one) => one.agent).join(', ')} have all used this id.`,
      );

    const about = { request_id: id, agent: row.agent };
    if (row.state === 'run') {
      const run = await this.bus.ask(GetTrail, { caller, agent: row.agent, id, anyUser: true }, trace);
      return { ...about, status: run.status, records: [], attempts: [], run };
    }
    const call = await this.recordOf(row);
    const others = await this.store.about(tenant, row.agent, id);
    const attempts = parseStored<Trail['attempts']>(row.attempts ?? '[]');
    return {
      ...about,
      status: call.status ?? 'running',
      call,
      records: await Promise.all(others.map((other) => this.recordOf(other))),
      attempts: isAdmin ? attempts : attempts.map(({ fault: _, ...attempt }) => attempt),
    };
  }

  private async recordOf({ id, at, agent, tool, status, ...stored }: AuditRow): Promise<AuditRecord> {
    if (stored.record) return parseStored(stored.record);
    const call = stored.call === null ? undefined : parseStored<DecidedCall | HeldCall>(stored.call);
    if (!call?.origin) {
      const erased = {
        request_id: id.split('/').slice(2).join('/'),
        tool: tool ?? undefined,
        status: status ?? undefined,
      };
      return { kind: 'call', time: at.toISOString(), agent, ...erased };
    }
    // A revision that is gone leaves every argument redacted.
    const revision = await this.catalog.of(call).catch((error: unknown) => {
      if (isTransient(error)) throw error;
    });
    const open = { status: 'hold' in call ? 'awaiting_approval' : 'running' } as const;
    const event = stored.event
      ? parseStored<AnswerEvent>(stored.event)
      : answerEvent('reach.progress', call, open, at.getTime());
    return auditRecordOf(revision?.findTool(call.tool), call, event);
  }
}
