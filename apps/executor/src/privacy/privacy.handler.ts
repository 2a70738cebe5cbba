import { Controller } from '@nestjs/common';
import { On } from '@reach/bus';
import { auditRecordOf, Catalog, redact } from '@reach/catalog';
import {
  type DecidedCall,
  eraseEvent,
  eraseUser,
  eventData,
  exportUser,
  fillPage,
  type JsonObject,
  parseStored,
  type Person,
  type Result,
} from '@reach/contracts';
import { eraseCall, eraseRecord } from './erasure.rules.ts';
import { type UserCall, UserRecordsStore } from './user-records.store.ts';

type Cursor = { part: 'calls'; last?: Pick<UserCall, 'at' | 'id'> } | { part: 'audit'; lastId?: string };

const continuing = (cursor: Cursor) => ({ cursor: JSON.stringify(cursor) });

@Controller()
export class PrivacyHandler {
  constructor(
    private readonly catalog: Catalog,
    private readonly store: UserRecordsStore,
  ) {}

  @On(exportUser('executor'))
  async export(person: Person): Promise<JsonObject> {
    const cursor: Cursor = person.cursor ? parseStored(person.cursor) : { part: 'calls' };
    if (cursor.part === 'audit') {
      const rows = fillPage(await this.store.recordsAfter(person, cursor.lastId));
      const audit = rows.map(({ record }) => parseStored<JsonObject>(record));
      return { audit, ...(rows.length > 0 && continuing({ part: 'audit', lastId: rows.at(-1)!.id })) };
    }
    const rows = fillPage(await this.store.callsAfter(person, cursor.last));
    const last = rows.at(-1);
    if (last) {
      const calls = await Promise.all(rows.map((row) => this.describe(row)));
      return { calls, ...continuing({ part: 'calls', last: { at: last.at, id: last.id } }) };
    }
    const open = (await this.store.openCalls(person)).map(async ({ call: text, state }) => {
      const { call, tool } = await this.read(text);
      return {
        request_id: call.id,
        agent: call.caller.agent,
        tool: call.tool,
        arguments: redact(tool, call.arguments),
        state,
      };
    });
    return { calls: [], open_calls: await Promise.all(open), ...continuing({ part: 'audit' }) };
  }

  @On(eraseUser('executor'))
  async erase(person: Person): Promise<Record<string, number>> {
    // Counted first, so that a call which ends meanwhile is blanked below, or reported, or both.
    const counts = { calls: 0, audit: 0, in_flight: (await this.store.openCalls(person)).length };
    for (
      let rows = await this.store.callsAfter(person);
      rows.length;
      rows = await this.store.callsAfter(person, rows.at(-1))
    ) {
      const blanked = await this.store.blankCalls(
        rows.map((row) => ({
          ...row,
          call: eraseCall(row.call),
          event: eraseEvent(row.event),
          resolution: row.resolution && eraseEvent(row.resolution),
        })),
      );
      counts.calls += blanked;
      counts.in_flight += rows.length - blanked;
    }
    for (
      let rows = await this.store.recordsAfter(person);
      rows.length;
      rows = await this.store.recordsAfter(person, rows.at(-1)?.id)
    )
      counts.audit += await this.store.blankRecords(
        rows.map(({ id, record }) => ({ id, record: eraseRecord(record) })),
      );
    return counts;
  }

  private async describe(row: UserCall): Promise<JsonObject> {
    const { call, tool } = await this.read(row.call);
    const { output } = parseStored<Result>(eventData(row.resolution ?? row.event));
    return { ...auditRecordOf(tool, call, parseStored(row.event)), output } as JsonObject;
  }

  private async read(text: string) {
    const call = parseStored<DecidedCall>(text);
    return { call, tool: (await this.catalog.of(call)).findTool(call.tool) };
  }
}
