import type { MemorySettings } from '@reach/contracts';
import type { Wording } from '../memories/memory.ts';
import { repeats } from '../memories/repetition.rules.ts';
import type { Happening } from './happening.rules.ts';
import type { Line, Session } from './session.ts';

const MOST = {
  instructions: 30,
  pending: 10,
  entities: 24,
  valuesPerName: 3,
  tools: 3,
  lastAsks: 20,
  undigested: 40,
  folded: 50,
};
const SUMMARY = { shareOfHistory: 1 / 25, leastTokens: 40, shareOfContext: 1 / 3 };

export const newSession = (agent: string, name: string, now: number): Session => ({
  agent,
  name,
  activeAt: now,
  historyTokens: 0,
  recent: [],
  lastAsks: [],
  lines: [],
  folded: [],
  undigested: [],
  entities: [],
  instructions: [],
  pending: [],
});

export const isIdle = ({ activeAt }: Session, settings: MemorySettings, now: number): boolean =>
  now - activeAt > settings.session_idle_ms;

export const hasHeard = (session: Session | undefined, ask: string | undefined): boolean =>
  ask === undefined || session?.lastAsks.includes(ask) === true;

export const summaryBudget = ({ historyTokens }: Session, settings: MemorySettings): number =>
  Math.min(
    Math.max(SUMMARY.leastTokens, historyTokens * SUMMARY.shareOfHistory),
    settings.context_tokens * SUMMARY.shareOfContext,
  );

/** A few values of each name are kept, so that thirty orders don't push out the one customer. */
function withEntities(known: Session['entities'], { id, entities }: Happening): Session['entities'] {
  const merged = entities.map(({ value, names, tools }) => {
    const earlier = known.find((entity) => entity.value === value);
    // A small number is the id of many things.
    const isSame = earlier && (`${value}`.length > 3 || earlier.names.some((name) => names.includes(name)));
    return {
      source: id,
      value,
      names: [...new Set([...names, ...(isSame ? earlier.names : [])])],
      tools: [...new Set([...tools, ...(isSame ? earlier.tools : [])])].slice(0, MOST.tools),
      earlier: isSame ? earlier : undefined,
    };
  });
  const others = known.filter((entity) => !merged.some(({ earlier }) => earlier === entity));
  const counts = new Map<string | undefined, number>();
  return [...merged.map(({ earlier: _, ...entity }) => entity), ...others]
    .filter(({ names: [name] }) => counts.set(name, (counts.get(name) ?? 0) + 1).get(name)! <= MOST.valuesPerName)
    .slice(0, MOST.entities);
}

/** Folds the oldest lines into counts until the rest fit, reads before writes. */
function compress(session: Session, budget: number, hasModel: boolean): Session {
  let tokens = session.lines.reduce((sum, line) => sum + line.tokens, 0);
  const leaving: Line[] = [];
  for (const line of session.lines.toSorted((a, b) => Number(a.matters) - Number(b.matters))) {
    if (tokens <= budget || leaving.length === session.lines.length - 1) break;
    leaving.push(line);
    tokens -= line.tokens;
  }
  const folded = new Map(session.folded);
  for (const { action } of leaving) folded.set(action, (folded.get(action) ?? 0) + 1);
  return {
    ...session,
    lines: session.lines.filter((line) => !leaving.includes(line)),
    folded: [...folded].sort(([, a], [, b]) => b - a).slice(0, MOST.folded),
    undigested: hasModel ? [...session.undigested, ...leaving].slice(-MOST.undigested) : [],
  };
}

export function advance(session: Session, happening: Happening, settings: MemorySettings, hasModel: boolean): Session {
  const { id: source, requestId, isAsk, unit, line, turn, instructions, pending } = happening;
  const lapsed = isIdle(session, settings, unit.time);
  const fresh = new Map(instructions.map((instruction) => [instruction.topic, { ...instruction, source }]));
  const stillPending = session.pending
    .map((action) => (lapsed ? { ...action, lapsed } : action))
    // An ask answers the open question or leaves it, and has been told of what lapsed.
    .filter(
      (action) => action.requestId !== requestId && !(isAsk && (action.lapsed || action.status === 'needs_input')),
    );
  const recent = [...session.recent, ...(turn ? [source] : [])];

  const next: Session = {
    ...session,
    activeAt: Math.max(session.activeAt, unit.time),
    historyTokens: session.historyTokens + (turn?.tokens ?? 0),
    recent: recent.slice(Math.max(0, recent.length - settings.recent_turns)),
    lastAsks: isAsk ? [requestId, ...session.lastAsks].slice(0, MOST.lastAsks) : session.lastAsks,
    lines: line ? [...session.lines.filter(({ topic }) => !topic || topic !== line.topic), line] : session.lines,
    entities: withEntities(session.entities, happening),
    instructions: [
      ...[...fresh.values()].reverse(),
      ...session.instructions.filter(({ topic }) => !fresh.has(topic)),
    ].slice(0, MOST.instructions),
    pending: [...(pending ? [{ ...pending, source }] : []), ...stillPending].slice(0, MOST.pending),
  };
  return compress(next, summaryBudget(next, settings), hasModel);
}

/**
 * The session without what came from these memories or repeats them, or nothing if it is unchanged. A model's digest
 * can't be taken apart, so it goes whole.
 */
export function withoutMemories(session: Session, gone: Wording[], stillTrue = ''): Session | undefined {
  const ids = new Set(gone.map(({ id }) => id));
  const stays = ({ source, text }: { source: string; text: string }) =>
    !ids.has(source) && !gone.some((memory) => repeats(text, memory.text));
  const isNamed = (value: string) =>
    value.length > 3 && !stillTrue.includes(value) && gone.some(({ text }) => text.includes(value));

  const { lines, undigested, instructions, pending } = session;
  for (const item of [...lines, ...undigested, ...instructions, ...pending]) if (!stays(item)) ids.add(item.source);
  const rest = {
    recent: session.recent.filter((source) => !ids.has(source)),
    lines: lines.filter(stays),
    undigested: undigested.filter(stays),
    entities: session.entities.filter(({ source, value }) => !ids.has(source) && !isNamed(`${value}`)),
    instructions: instructions.filter(stays),
    pending: pending.filter(stays),
  };
  const isSame = Object.entries(rest).every(
    ([part, kept]) => kept.length === session[part as keyof typeof rest].length,
  );
  return isSame && session.digest === undefined ? undefined : { ...session, ...rest, digest: undefined };
}
