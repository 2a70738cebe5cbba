import { escapePointer, isObject, type Json, pointerSegments, type View } from '@reach/contracts';
import { oncePer } from '@reach/runtime';
import type { Cut } from './shrink.rules.ts';

/** The names to keep at one level. A name without children is kept whole. */
type Choice = Map<string, Choice>;

const MAX_NAMED_FIELDS = 12;

/** A view writes `/` for the output itself. */
export const pathIn = (pointer: string): string => (pointer === '/' ? '' : pointer);

/** Lists are passed through anyway, so `*` adds nothing. */
export const namesIn = (pointer: string): string[] => pointerSegments(pathIn(pointer)).filter((name) => name !== '*');

const choiceOf = oncePer((fields: string[]): Choice => {
  const root: Choice = new Map();
  // Shorter pointers come last, so that /a keeps all of it beside /a/b.
  for (const names of fields.map(namesIn).sort((a, b) => b.length - a.length)) {
    names.reduce((choice, name) => choice.getOrInsertComputed(name, (): Choice => new Map()), root).clear();
  }
  return root;
});

function pick(value: Json, choice: Choice, path: string, dropped: Set<string>): Json {
  if (!choice.size) return value;
  if (Array.isArray(value)) return value.map((item) => pick(item, choice, path, dropped));
  if (!isObject(value)) return value;
  const kept: [string, Json][] = [];
  for (const [name, child] of Object.entries(value)) {
    const inner = choice.get(name);
    const where = `${path}/${escapePointer(name)}`;
    if (inner) kept.push([name, pick(child, inner, where, dropped)]);
    else if (dropped.size <= MAX_NAMED_FIELDS) dropped.add(where.slice(0, 80).toWellFormed());
  }
  return Object.fromEntries(kept);
}

function changeList(value: Json, [name, ...rest]: string[], change: (list: Json[]) => Json[]): Json {
  if (name === undefined) return Array.isArray(value) ? change(value) : value;
  if (!isObject(value) || !Object.hasOwn(value, name)) return value;
  return { ...value, [name]: changeList(value[name] ?? null, rest, change) };
}

/** The fields and items that a view chooses, and what it leaves out. */
export function applyView(output: Json, view: View): { value: Json; cuts: Cut[] } {
  const cuts: Cut[] = [];
  let value = output;
  for (const end of ['first', 'last'] as const) {
    for (const [pointer, count] of Object.entries(view[end])) {
      const path = pathIn(pointer);
      value = changeList(value, pointerSegments(path), (list) => {
        if (list.length <= count) return list;
        cuts.push({ path, message: `The ${end} ${count} of ${list.length} items are shown.` });
        return end === 'first' ? list.slice(0, count) : list.slice(list.length - count);
      });
    }
  }
  if (!view.fields) return { value, cuts };

  const dropped = new Set<string>();
  value = pick(value, choiceOf(view.fields), '', dropped);
  const named = [...dropped].slice(0, MAX_NAMED_FIELDS).join(', ');
  if (named)
    cuts.push({ path: '', message: `Left out: ${named}${dropped.size > MAX_NAMED_FIELDS ? ' and more' : ''}.` });
  return { value, cuts };
}
