import { Controller } from '@nestjs/common';
import { On } from '@reach/bus';
import { eraseUser, exportUser, fillPage, isoTime, type JsonObject, type Person } from '@reach/contracts';
import { Memories } from '../memories/memories.ts';
import { ownerOf } from '../memories/memory.ts';
import { RecentTurns } from '../sessions/recent-turns.ts';
import { summaryOf } from '../sessions/recollection.rules.ts';
import { MemoryStore } from '../storage/memory.store.ts';

const SESSIONS_PER_PAGE = 200;

@Controller()
export class PrivacyHandler {
  constructor(
    private readonly store: MemoryStore,
    private readonly memories: Memories,
    private readonly recent: RecentTurns,
  ) {}

  @On(exportUser('memory'))
  export(person: Person): Promise<JsonObject> {
    const [part, after = ''] = (person.cursor ?? 'memories/0').split('/');
    return part === 'memories'
      ? this.memoriesAfter(ownerOf(person), after)
      : this.sessionsAfter(ownerOf(person), after);
  }

  @On(eraseUser('memory'))
  erase(person: Person): Promise<Record<string, number>> {
    return this.memories.forgetAll(ownerOf(person), Date.now());
  }

  private async memoriesAfter(owner: string, position: string): Promise<JsonObject> {
    const page = fillPage(await this.store.memoriesAfter(owner, Number(position)));
    const memories = page.map(({ id, kind, text, entity, time, agent, session, supersededBy }) => ({
      id,
      kind,
      text,
      entity,
      time: isoTime(time),
      agent,
      session,
      superseded_by: supersededBy,
    }));
    return { memories, cursor: page.length ? `memories/${page.at(-1)!.position}` : 'sessions/' } as JsonObject;
  }

  private async sessionsAfter(owner: string, after: string): Promise<JsonObject> {
    const stored = await this.store.sessionsAfter(owner, after, SESSIONS_PER_PAGE);
    const shown = stored.map(async ({ id, session }) => ({
      id,
      agent: session.agent,
      session: session.name,
      active_at: isoTime(session.activeAt),
      summary: summaryOf(session),
      instructions: session.instructions.map(({ text }) => text),
      entities: session.entities.map(({ value, names }) => ({ value, names })),
      pending: session.pending.map(({ text }) => text),
      recent_turns: [...(await this.recent.read(session.recent)).values()].map((turn) => ({ ...turn })),
    }));
    const sessions = fillPage(await Promise.all(shown));
    return { sessions, ...(sessions.length > 0 && { cursor: `sessions/${sessions.at(-1)!.id}` }) };
  }
}
