import { GET_PAGE, type Tool } from '@reach/catalog';
import { isObject, type Json, MAX_INLINE_BYTES, type Origin, stringifyJson } from '@reach/contracts';
import { countTokens } from '@reach/runtime';

export interface Budget {
  bytes: number;
  tokens?: number;
}

/** Few texts average more, so nothing longer is worth counting. */
const MOST_BYTES_PER_TOKEN = 10;
/** The tokenizer is quadratic in a run without spaces. Counting in pieces adds at most a few tokens each. */
const PIECE_LENGTH = 2048;

/** A flow or a notification computes with an output, and would go wrong on a part of one. */
export const isForProgram = ({ parent }: Origin): boolean => parent !== undefined && !parent.readByModel;

export function inlineLimit({ revision: { settings } }: Tool, { via, parent }: Origin): number {
  const forModel = via === 'mcp' || parent?.readByModel;
  return Math.min(settings.max_inline_bytes, forModel ? settings.max_model_inline_bytes : Infinity);
}

export function budgetOf(tool: Tool, origin: Origin): Budget {
  // A page was cut to size when it was made.
  if (tool.name === GET_PAGE.manifest.name) return { bytes: MAX_INLINE_BYTES };
  const tokens = tool.manifest.view?.max_tokens ?? tool.revision.settings.max_output_tokens;
  return { bytes: inlineLimit(tool, origin), tokens: tool.isBuiltIn || isForProgram(origin) ? undefined : tokens };
}

export const bytesOf = (value: unknown): number => Buffer.byteLength(stringifyJson(value));

const NEEDS_NO_ESCAPE = /^[ !#-[\]-~]*$/;

const bytesOfText = (text: string) => (NEEDS_NO_ESCAPE.test(text) ? text.length + 2 : bytesOf(text));

/** The value's size as JSON, or some number above `limit`. It reads no more of a large value than that takes. */
export function bytesUpTo(value: Json, limit: number): number {
  if (typeof value === 'string') return value.length > limit ? value.length : bytesOfText(value);
  if (typeof value === 'number' && Number.isFinite(value)) return `${value}`.length;
  if (typeof value !== 'object' || value === null) return bytesOf(value);
  let bytes = 1;
  for (const key of isObject(value) ? Object.keys(value) : value.keys()) {
    if (typeof key === 'string') bytes += bytesOfText(key) + 1;
    bytes += bytesUpTo((value as Record<string | number, Json>)[key] ?? null, limit - bytes) + 1;
    if (bytes > limit) break;
  }
  return Math.max(2, bytes);
}

function tokensIn(text: string): number {
  let tokens = 0;
  for (let at = 0; at < text.length; at += PIECE_LENGTH) tokens += countTokens(text.slice(at, at + PIECE_LENGTH));
  return tokens;
}

/** Makes something in ever fewer bytes until what is `shown` of it is within the token budget too. */
export function within<T>({ bytes, tokens }: Budget, make: (bytes: number) => T, shown: (made: T) => unknown): T {
  if (tokens === undefined) return make(bytes);
  for (let room = Math.min(bytes, tokens * MOST_BYTES_PER_TOKEN); ;) {
    const made = make(room);
    // No token is shorter than a byte.
    if (room <= tokens) return made;
    const text = stringifyJson(shown(made));
    const size = Buffer.byteLength(text);
    const count = size <= tokens ? size : tokensIn(text);
    if (count <= tokens) return made;
    room = Math.max(tokens, Math.floor((Math.min(room, size) * tokens * 0.95) / count));
  }
}
