import { Injectable } from '@nestjs/common';
import type { MemorySettings } from '@reach/contracts';
import { Indexes } from '../recall/indexes.ts';
import { RecentTurns } from '../sessions/recent-turns.ts';
import { withoutMemories } from '../sessions/session.rules.ts';
import { MemoryStore } from '../storage/memory.store.ts';
import type { OwnerStore } from '../storage/owner.store.ts';
import { evictions, isOverBudget } from './budget.rules.ts';
import { supersessions } from './claim.rules.ts';
import type { NewMemory, Wording } from './memory.ts';
import { repeats } from './repetition.rules.ts';

/** Adds and removes long-term memories, and keeps sessions and caches in step. */
@Injectable()
export class Memories {
  constructor(
    private readonly store: MemoryStore,
    private readonly indexes: Indexes,
    private readonly recent: RecentTurns,
  ) {}

  /** Returns the ids of the earlier memories that these supersede. */
  async add(owner: OwnerStore, fresh: NewMemory[], settings: MemorySettings): Promise<string[]> {
    const standing = await owner.standingOn(fresh.flatMap(({ claim }) => claim?.topic ?? []));
    const usage = await owner.insert(fresh, settings.retention_days);
    const successors = supersessions(standing, fresh);
    await owner.supersede(successors);

    for (const { id, text } of fresh.filter(({ kind, claim }) => kind === 'fact' || claim?.isFact)) {
      if (!successors.values().some((successor) => successor === id)) continue;
      const outdated = (await owner.familyOf(id)).filter((earlier) => earlier.text !== text);
      if (outdated.length) await this.removeFromSessions(owner, outdated, text);
    }
    const ids = new Set(fresh.map(({ id }) => id));
    if (isOverBudget(usage, settings)) await owner.delete(evictions(await owner.holdings(), ids, settings, Date.now()));
    return [...successors.keys()].filter((id) => !ids.has(id));
  }

  /** Returns how many memories went: the named one, its copies, its history, and the asks that said the same. */
  async forget(ownerId: string, id: string): Promise<number> {
    const { count, turns } = await this.store.change(ownerId, async (owner) => {
      const family = await owner.familyOf(id);
      if (!family.length) return { count: 0, turns: [] };
      const wordings = [...new Set(family.map(({ text }) => text))];
      const echoes = (await owner.unitsOfAsks()).filter(({ text }) => wordings.some((words) => repeats(text, words)));
      const gone = [...family, ...echoes];
      return {
        turns: await this.removeFromSessions(owner, gone),
        count: await owner.delete(gone.map((memory) => memory.id)),
      };
    });
    await this.dropCopies(ownerId, turns);
    return count;
  }

  /** Outcomes of requests from before `at` are ignored from now on. With `requestId`, a redelivery does nothing. */
  async forgetAll(ownerId: string, at: number, requestId?: string): Promise<{ memories: number; sessions: number }> {
    const { memories, sessions } = await this.store.change(ownerId, async (owner) => {
      const isRepeat = requestId !== undefined && !(await owner.firstSeen([{ id: requestId }])).length;
      return isRepeat ? { memories: 0, sessions: [] } : owner.clear(at);
    });
    await this.dropCopies(
      ownerId,
      sessions.flatMap(({ recent }) => recent),
    );
    return { memories, sessions: sessions.length };
  }

  /** Returns the recent turns that went with them. */
  private async removeFromSessions(owner: OwnerStore, gone: Wording[], stillTrue?: string): Promise<string[]> {
    const turns: string[] = [];
    for (const [id, session] of await owner.sessions()) {
      const rest = withoutMemories(session, gone, stillTrue);
      if (!rest) continue;
      await owner.saveSession(id, rest);
      turns.push(...session.recent.filter((unit) => !rest.recent.includes(unit)));
    }
    return turns;
  }

  private async dropCopies(ownerId: string, turns: string[]): Promise<void> {
    this.indexes.announceRemoval(ownerId);
    await this.recent.drop(turns);
  }
}
