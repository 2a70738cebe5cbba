import { Controller } from '@nestjs/common';
import { On } from '@reach/bus';
import {
  eraseEvent,
  eraseUser,
  eventData,
  exportUser,
  fillPage,
  type JsonObject,
  parseStored,
  type Person,
} from '@reach/contracts';
import { TrailStore } from './trail.store.ts';

const parse = (text: string) => parseStored<JsonObject>(text);

@Controller()
export class RunPrivacyHandler {
  constructor(private readonly store: TrailStore) {}

  @On(exportUser('router'))
  async export(person: Person): Promise<JsonObject> {
    const rows = fillPage(await this.store.ofUser(person, person.cursor));
    const runs = rows.map(({ summary, state, event }) => ({
      ...parse(summary),
      trail: state === null ? null : parse(state),
      result: event === null ? null : parse(eventData(event)),
    }));
    const last = rows.at(-1);
    if (last) return { runs, cursor: last.seq };
    const all = async (kind: 'conversations' | 'routes') => (await this.store.textsOf(person, kind)).map(parse);
    return { runs, conversations: await all('conversations'), routes: await all('routes') };
  }

  @On(eraseUser('router'))
  async erase(person: Person): Promise<Record<string, number>> {
    const counts = { runs: 0, in_flight: 0 };
    for (
      let rows = await this.store.ofUser(person);
      rows.length;
      rows = await this.store.ofUser(person, rows.at(-1)?.seq)
    ) {
      for (const { id, event, resolution, is_kept: isKept } of rows) {
        if (isKept) await this.store.blank(id, event && eraseEvent(event), resolution && eraseEvent(resolution));
        counts[isKept ? 'runs' : 'in_flight']++;
      }
    }
    const removed = async (kind: 'conversations' | 'routes') => (await this.store.textsOf(person, kind, true)).length;
    return { ...counts, conversations: await removed('conversations'), routes: await removed('routes') };
  }
}
