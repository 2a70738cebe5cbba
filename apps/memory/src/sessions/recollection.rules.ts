import {
  describeRecollection,
  type MemorySettings,
  type RecalledMemory,
  type SessionKnowledge,
  type Turn,
} from '@reach/contracts';
import { countTokens } from '@reach/runtime';
import { isIdle } from './session.rules.ts';
import type { Session } from './session.ts';

const ACTIONS_COUNTED = 5;
const MAX_MEMORY_LENGTH = 600;

/** A short session has no history to save, and may use the room for what is remembered from others. */
const CONTEXT = { shareOfHistory: 1 / 6, shortHistoryTokens: 400, shortSessionTokens: 400 };

export function summaryOf({ digest, folded, lines }: Session, shownInFull: string[] = []): string {
  const counts = folded.slice(0, ACTIONS_COUNTED).map(([action, count]) => `${action} ×${count}`);
  const kept = lines.filter(({ source }) => !shownInFull.includes(source)).map(({ text }) => text);
  return [digest ?? counts.join(', '), ...kept].filter(Boolean).join('\n');
}

/** The units whose content a recollection holds anyway. */
export const unitsIn = ({ recent, lines, instructions, pending }: Session): Set<string> =>
  new Set([...recent, ...[...lines, ...instructions, ...pending].map(({ source }) => source)]);

/** Memories take the room that the session leaves, and the best one always has a place. */
export function recollect(
  session: Session,
  turns: Map<string, Turn>,
  memories: RecalledMemory[],
  settings: MemorySettings,
  now: number,
): SessionKnowledge {
  const known = {
    turns: [...turns.values()],
    summary: summaryOf(session, [...turns.keys()]),
    entities: session.entities.map(({ value, names, tools }) => ({ value, names, tools })),
    instructions: session.instructions.map(({ text }) => text),
    pending: session.pending.map(({ requestId, status, text }) => ({ requestId, status, text })),
    memories: [] as RecalledMemory[],
    archived: isIdle(session, settings, now) || session.pending.some(({ lapsed }) => lapsed),
  };
  if (!memories.length) return known;

  const { historyTokens } = session;
  const budget =
    historyTokens < CONTEXT.shortHistoryTokens ? CONTEXT.shortSessionTokens : historyTokens * CONTEXT.shareOfHistory;
  let room = Math.min(budget, settings.context_tokens) - countTokens(describeRecollection(known));
  for (const memory of memories) {
    const { text: whole, time } = memory;
    const text = whole.length > MAX_MEMORY_LENGTH ? `${whole.slice(0, MAX_MEMORY_LENGTH).toWellFormed()}…` : whole;
    room -= countTokens(`${time.slice(0, 10)}: ${text}`);
    if (room < 0 && known.memories.length) break;
    known.memories.push({ ...memory, text });
  }
  return known;
}
