import { escapePointer, isObject, type Json, type JsonObject } from '@reach/contracts';
import { bytesOf, bytesUpTo } from './budget.rules.ts';

/** A part of an output that is shown incompletely. */
export interface Cut {
  path: string;
  message: string;
}

/** With less room than this for each field, an object shows its first fields whole instead of a scrap of each. */
const LEAST_FIELD_BYTES = 48;

/** The longest start of the text that fits as JSON and splits no character. */
export function startOf(text: string, bytes: number): string {
  for (let length = Math.min(text.length, bytes - 2); length > 0;) {
    const start = text.slice(0, (text.codePointAt(length - 1) ?? 0) > 0xffff ? length - 1 : length);
    const size = bytesOf(start);
    if (size <= bytes) return start;
    length = Math.floor((length * bytes) / size);
  }
  return '';
}

/** How many of a list's or an object's entries fit, counting from `offset`. */
export function countFitting(value: Json[] | JsonObject, offset: number, bytes: number): number {
  const keys = isObject(value) ? Object.keys(value) : undefined;
  const length = (keys ?? (value as Json[])).length;
  let index = offset;
  for (let left = bytes - 1; index < length; index++) {
    const key = keys?.[index];
    if (key !== undefined) left -= bytesOf(key) + 1;
    left -= bytesUpTo((value as Record<string | number, Json>)[key ?? index] ?? null, left) + 1;
    if (left < 0) break;
  }
  return index - offset;
}

class Shrinker {
  readonly cuts: Cut[] = [];

  constructor(private readonly fromEnd: ReadonlySet<string>) {}

  fit(value: Json, bytes: number, path: string): Json {
    if (bytesUpTo(value, bytes) <= bytes) return value;
    if (Array.isArray(value)) return this.fitList(value, bytes, path);
    if (isObject(value)) return this.fitObject(value, bytes, path);
    const shown = typeof value === 'string' ? startOf(value, bytes) : null;
    this.cuts.push({ path, message: shown ? `Only the first ${shown.length} characters are shown.` : 'Too long.' });
    return shown;
  }

  private fitList(list: Json[], bytes: number, path: string): Json[] {
    const end = this.fromEnd.has(path) ? 'last' : 'first';
    const ordered = end === 'last' ? list.toReversed() : list;
    const count = countFitting(ordered, 0, bytes);
    if (count || bytes < LEAST_FIELD_BYTES) {
      this.cuts.push({ path, message: `Only the ${end} ${count} items fit.` });
      return end === 'last' ? list.slice(list.length - count) : list.slice(0, count);
    }
    // A view may have moved the item, so a pointer into it could mislead. The cut names the whole list.
    this.cuts.push({ path, message: `Only a part of the ${end} item fits.` });
    return [new Shrinker(new Set()).fit(ordered[0] ?? null, bytes - 2, '')];
  }

  /** Small fields stay whole, and the large ones share what is left. */
  private fitObject(object: JsonObject, bytes: number, path: string): JsonObject {
    const entries = Object.entries(object);
    const firstFields = () => {
      const count = countFitting(object, 0, bytes);
      this.cuts.push({ path, message: `Only the first ${count} of ${entries.length} fields fit.` });
      return Object.fromEntries(entries.slice(0, count));
    };
    let left = entries.reduce((room, [key]) => room - bytesOf(key) - 2, bytes - 1);
    if (left <= 0) return firstFields();

    const fields = entries.map(([key, value]) => ({ key, value, size: bytesUpTo(value, left) }));
    const large = fields.toSorted((a, b) => b.size - a.size);
    while (large.length && (large.at(-1)?.size ?? 0) <= left / large.length) left -= large.pop()?.size ?? 0;
    const share = Math.floor(left / large.length);
    if (share < LEAST_FIELD_BYTES) return firstFields();
    for (const field of large) field.value = this.fit(field.value, share, `${path}/${escapePointer(field.key)}`);
    return Object.fromEntries(fields.map(({ key, value }) => [key, value]));
  }
}

/** As much of a value as fits, in the same shape. The lists in `fromEnd` keep their last items. */
export function shrink(value: Json, bytes: number, fromEnd: ReadonlySet<string>): { value: Json; cuts: Cut[] } {
  const shrinker = new Shrinker(fromEnd);
  return { value: shrinker.fit(value, bytes, ''), cuts: shrinker.cuts };
}
