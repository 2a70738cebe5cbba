import { asText, percentEncode } from '@reach/catalog';
import { type HttpParameter, isObject, type Json, stringifyJson } from '@reach/contracts';

type Style = Pick<HttpParameter, 'style' | 'explode'>;

const DELIMITERS: Record<string, string> = { spaceDelimited: '%20', pipeDelimited: '%7C', tabDelimited: '%09' };

/** A value's items; for an object its keys and values, joined by `=` if `paired`. */
function itemsOf(value: Json, paired: boolean, encode: (text: string) => string): string[] {
  if (!isObject(value)) return [value].flat().map((item) => encode(asText(item)));
  const pairs = Object.entries(value).map(([key, item]) => [encode(key), encode(asText(item))]);
  return paired ? pairs.map((pair) => pair.join('=')) : pairs.flat();
}

function deepPairs(name: string, value: Json): string[] {
  if (typeof value !== 'object' || value === null)
    return [`${percentEncode(name)}=${percentEncode(asText(value ?? ''))}`];
  return Object.entries<Json>(value).flatMap(([key, child]) => deepPairs(`${name}[${key}]`, child));
}

/** The encoded `name=value` pairs of a query, a form or a cookie. */
export function pairsOf(name: string, value: Json, { style = 'form', explode = style === 'form' }: Style): string[] {
  if (style === 'deepObject') return deepPairs(name, value);
  const named = (text: string) => `${percentEncode(name)}=${text}`;
  if (style === 'json') return [named(percentEncode(stringifyJson(value)))];
  const items = itemsOf(value, explode, percentEncode);
  if (explode) return isObject(value) ? items : items.map(named);
  return [named(items.join(DELIMITERS[style] ?? ','))];
}

/** For an argument without a style. An object is sent as JSON, so its keys can't pass for other arguments. */
export const plainPairs = (name: string, value: Json): string[] => pairsOf(name, [value].flat(), {});

export function pathText(name: string, value: Json, { style, explode = false }: Style): string {
  if (style === 'json') return percentEncode(stringifyJson(value));
  if (style === 'matrix') return `;${pairsOf(name, value, { explode }).join(';')}`;
  const items = itemsOf(value, explode, percentEncode);
  return style === 'label' ? `.${items.join(explode ? '.' : ',')}` : items.join(',');
}

const escapeUnit = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;

export function headerText(value: Json, { style, explode = false }: Style): string {
  if (style === 'json') return stringifyJson(value).replace(/[^ -~]/g, escapeUnit);
  return itemsOf(value, explode, (text) => text).join(',');
}
