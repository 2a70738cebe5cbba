import { isObject, type Json, pointerSegments } from '@reach/contracts';

/** Returns the same value if nothing was removed, and never changes it. */
function without(value: Json, segments: string[]): Json {
  const [segment, ...rest] = segments;
  if (segment === undefined) return value;
  const isContainer = Array.isArray(value) || isObject(value);
  if (!isContainer) return value;

  // A field's name passes through lists, so that a mask holds when the backend returns many records instead of one.
  const passesThrough = Array.isArray(value) && !/^(\*|\d+)$/.test(segment);
  let changed = false;
  const entries = Object.entries<Json>(value).flatMap(([key, child]): [string, Json][] => {
    const matches = segment === '*' || segment === key;
    const kept = passesThrough
      ? without(child, segments)
      : !matches
        ? child
        : rest.length
          ? without(child, rest)
          : undefined;
    changed ||= kept !== child;
    return kept === undefined ? [] : [[key, kept]];
  });
  if (!changed) return value;
  return Array.isArray(value) ? entries.map(([, child]) => child) : Object.fromEntries(entries);
}

/** Removes what the pointers lead to; `*` stands for any key or position. Also says which pointers removed something. */
export function applyMasks(output: Json, pointers: string[]): { output: Json; masked: string[] } {
  const masked: string[] = [];
  for (const pointer of pointers) {
    const next = without(output, pointerSegments(pointer));
    if (next !== output) masked.push(pointer);
    output = next;
  }
  return { output, masked };
}
