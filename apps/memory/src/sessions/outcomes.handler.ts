import { Controller } from '@nestjs/common';
import { On } from '@reach/bus';
import { Catalog, type Revision } from '@reach/catalog';
import { type Caller, DAY_MS, type Ended, endedFor } from '@reach/contracts';
import { Batcher, Lifecycle } from '@reach/runtime';
import type { Trace } from '@reach/telemetry';
import { Memories } from '../memories/memories.ts';
import { ownerOf } from '../memories/memory.ts';
import { MemoryStore } from '../storage/memory.store.ts';
import type { OwnerStore } from '../storage/owner.store.ts';
import { Digests } from './digests.ts';
import { type Happening, happeningOf } from './happening.rules.ts';
import { RecentTurns } from './recent-turns.ts';
import { advance, newSession } from './session.rules.ts';
import { type Session, sessionIdOf } from './session.ts';

interface Heard extends Happening {
  caller: Caller;
  sessionId: string;
  revision: Revision;
}

interface Recorded {
  session?: Session;
  /** Turns that were among the latest and no longer are. */
  passed: string[];
}

/** Writes what happened in sessions. One batch is in flight at a time, so it never takes more than one connection. */
@Controller()
export class OutcomesHandler {
  private readonly batcher = new Batcher<Heard, Recorded>(
    async (batch) => {
      const recorded = new Map<string, Recorded>();
      for (const [id, own] of Map.groupBy(batch, ({ caller }) => ownerOf(caller)))
        for (const entry of await this.store.change(id, (owner) => this.record(owner, own))) recorded.set(...entry);
      return batch.map(({ sessionId }) => recorded.get(sessionId)!);
    },
    { maxItems: 200 },
  );

  constructor(
    private readonly catalog: Catalog,
    private readonly store: MemoryStore,
    private readonly memories: Memories,
    private readonly recent: RecentTurns,
    private readonly digests: Digests,
    private readonly lifecycle: Lifecycle,
  ) {}

  @On(endedFor('memory'))
  async hear(ended: Ended, trace: Trace): Promise<void> {
    const { caller, session: name } = ended.request;
    if (name === undefined) return;
    const revision = await this.catalog.of(ended.request);
    const settings = revision.settings.memory;
    const heard = { ...happeningOf(ended, revision), caller, sessionId: sessionIdOf(caller, name), revision };

    // First, so that whoever finds the turn in its session finds its words too.
    if (heard.turn) await this.recent.keep(heard.id, heard.turn, settings);
    const { session, passed } = await this.lifecycle.persist(() => this.batcher.add(heard));
    const latest = session?.recent ?? [];
    if (heard.turn) {
      await Promise.all([
        this.recent.drop([heard.id, ...passed].filter((unit) => !latest.includes(unit))),
        this.recent.renew(latest.slice(0, -1), settings),
      ]);
    }
    if (session) this.digests.consider(caller, session, revision, trace);
  }

  private async record(owner: OwnerStore, batch: Heard[]): Promise<Map<string, Recorded>> {
    const fresh = await owner.firstSeen(batch.filter(({ unit }) => unit.time > owner.row.clearedAt));
    const ids = [...new Set(batch.map(({ sessionId }) => sessionId))];
    const sessions = await owner.sessions(ids);
    const recorded = new Map<string, Recorded>(ids.map((id) => [id, { session: sessions.get(id), passed: [] }]));
    const settings = fresh.at(-1)?.revision.settings;
    if (!settings) return recorded;

    for (const [id, happenings] of Map.groupBy(fresh, ({ sessionId }) => sessionId)) {
      const { agent, session: name = '', time } = happenings[0]!.unit;
      const before = sessions.get(id) ?? newSession(agent, name, time);
      const hasModel = settings.models.light !== undefined;
      const session = happenings.reduce((state, one) => advance(state, one, settings.memory, hasModel), before);
      await owner.saveSession(id, session, settings.memory.session_idle_ms + settings.memory.archive_days * DAY_MS);
      recorded.set(id, { session, passed: before.recent });
    }
    await this.memories.add(
      owner,
      fresh.map(({ unit }) => unit),
      settings.memory,
    );
    return recorded;
  }
}
