import { DAY_MS, type MemorySettings } from '@reach/contracts';
import type { Kind } from './memory.ts';

export interface Usage {
  count: number;
  bytes: number;
}

export interface Holding {
  id: string;
  kind: Kind;
  bytes: number;
  superseded: boolean;
  uses: number;
  usedAt: number;
}

const WORTH: Record<Kind, number> = { fact: 16, instruction: 16, write: 4, turn: 2, read: 1 };
const WORTH_AS_HISTORY = 0.5;

/** Eviction reads all of an owner's rows, so it makes room for many more at once. */
const FILL_AFTER_EVICTION = 0.95;

/** In halvings, because the strength itself would underflow. */
function strengthOf({ kind, superseded, uses, usedAt }: Holding, halfLifeDays: number, now: number): number {
  const worth = (superseded ? WORTH_AS_HISTORY : WORTH[kind]) * Math.sqrt(1 + uses);
  return Math.log2(worth) - (now - usedAt) / (halfLifeDays * DAY_MS);
}

export const isOverBudget = ({ count, bytes }: Usage, settings: MemorySettings): boolean =>
  count > settings.max_memories || bytes > settings.max_bytes;

/** The weakest memories, as many as must go. A `spared` one goes only if there is no other way into the budget. */
export function evictions(holdings: Holding[], spared: Set<string>, settings: MemorySettings, now: number): string[] {
  const ranked = holdings
    .map((holding) => ({ ...holding, strength: strengthOf(holding, settings.half_life_days, now) }))
    .sort((a, b) => Number(spared.has(a.id)) - Number(spared.has(b.id)) || a.strength - b.strength);
  const left = { count: holdings.length, bytes: holdings.reduce((sum, { bytes }) => sum + bytes, 0) };
  const evicted: string[] = [];
  for (const { id, bytes } of ranked) {
    const fill = spared.has(id) ? 1 : FILL_AFTER_EVICTION;
    if (left.count <= Math.ceil(fill * settings.max_memories) && left.bytes <= fill * settings.max_bytes) break;
    evicted.push(id);
    left.count--;
    left.bytes -= bytes;
  }
  return evicted;
}
