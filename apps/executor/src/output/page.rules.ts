import { valueAt } from '@reach/catalog';
import { escapePointer, isObject, type Json, type JsonObject, type PageRef } from '@reach/contracts';
import { type Budget, bytesOf, within } from './budget.rules.ts';
import { countFitting, startOf } from './shrink.rules.ts';

/** A run of the items, fields or characters of the value at `path`. */
export type Page = {
  path: string;
  offset: number;
  /** How many items, fields or characters that value has. */
  total: number;
  value: Json;
  next?: PageRef;
};

/** A value on the way down from the part that is being paged, and the position reached in it. */
interface Level {
  path: string;
  value: Json;
  total: number;
  offset: number;
}

const LEAST_VALUE_BYTES = 32;

function levelOf(path: string, value: Json, offset: number): Level {
  const parts = isObject(value) ? Object.keys(value) : value;
  return { path, value, offset, total: typeof parts === 'string' || Array.isArray(parts) ? parts.length : 1 };
}

/** The entry at a level's position, if it is one that can be paged in turn. */
function descend({ path, value, offset }: Level, innerOffset: number): Level | undefined {
  if (typeof value !== 'object' || value === null) return undefined;
  const key = Array.isArray(value) ? `${offset}` : Object.keys(value)[offset];
  const child = key === undefined ? undefined : (value as JsonObject)[key];
  if (key === undefined || child === undefined) return undefined;
  const level = levelOf(`${path}/${escapePointer(key)}`, child, innerOffset);
  return level.total && (typeof child === 'string' || (typeof child === 'object' && child)) ? level : undefined;
}

function take({ value, offset }: Level, count: number): Json {
  if (isObject(value)) return Object.fromEntries(Object.entries(value).slice(offset, offset + count));
  return typeof value === 'string' || Array.isArray(value) ? value.slice(offset, offset + count) : value;
}

function countFor({ value, offset }: Level, bytes: number): number {
  if (typeof value === 'string') return startOf(value.slice(offset, offset + bytes), bytes).length;
  return typeof value === 'object' && value !== null ? countFitting(value, offset, bytes) : 1;
}

/** The position after `count` more entries, going up from each value that is finished. */
function cursorAfter(levels: Level[], count: number): string | undefined {
  const last = levels.at(-1);
  if (!last) return undefined;
  const above = levels.slice(0, -1);
  if (last.offset + count >= last.total) return cursorAfter(above, 1);
  return [...above.map(({ offset }) => offset), last.offset + count].join('.');
}

function pageAt(above: Level[], level: Level, ref: PageRef, bytes: number): Page {
  const { path, offset, total } = level;
  const levels = [...above, level];
  const longestCursor = levels.map((each) => each.total).join('.');
  const envelope = bytesOf({ path, offset, total, value: '', next: { ...ref, cursor: longestCursor } });
  const fitting = countFor(level, Math.max(LEAST_VALUE_BYTES, bytes - envelope));
  const inner = fitting ? undefined : descend(level, 0);
  if (inner) return pageAt(levels, inner, ref, bytes);
  const count = Math.max(1, fitting);
  const cursor = cursorAfter(levels, count);
  return { path, offset, total, value: take(level, count), ...(cursor && { next: { ...ref, cursor } }) };
}

/**
 * Following `next` visits all of the part at `ref.path`, in order. An entry that no page can hold is paged in turn, so
 * a cursor is a position at each depth. Nothing if the path or the cursor leads nowhere.
 */
export function pageOf(whole: Json, ref: PageRef, budget: Budget): Page | undefined {
  const part = valueAt(whole, ref.path ?? '');
  if (part === undefined) return undefined;
  const [first = 0, ...deeper] = ref.cursor?.split('.').map(Number) ?? [];
  const above: Level[] = [];
  let level = levelOf(ref.path ?? '', part, first);
  for (const offset of deeper) {
    const inner = descend(level, offset);
    if (!inner) return undefined;
    above.push(level);
    level = inner;
  }
  if (level.offset && level.offset >= level.total) return undefined;
  return within(
    budget,
    (bytes) => pageAt(above, level, ref, bytes),
    (page) => page,
  );
}
