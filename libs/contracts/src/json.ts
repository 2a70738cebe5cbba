export type Json = null | boolean | number | bigint | string | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

declare global {
  interface JSON {
    rawJSON(text: string): unknown;
  }
}

export class JsonError extends Error {
  constructor(
    readonly reason: 'invalid_json' | 'too_deep',
    message: string,
  ) {
    super(message);
  }
}

/** A reviver is several times slower, so it runs only where it can matter. */
const MAY_HOLD_BIG_INTEGER = /\d{16}/;
const INTEGER = /^-?\d+$/;
const SAFE_NESTING = 512;

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

function nestsDeeperThan(value: Json, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((child) => nestsDeeperThan(child, levels - 1));
}

function keepDigits(_key: string, value: unknown, context?: { source?: string }): unknown {
  const source = context?.source ?? '';
  return typeof value === 'number' && !Number.isSafeInteger(value) && INTEGER.test(source) ? BigInt(source) : value;
}

/** Integers beyond 2^53 become bigints. */
export function parseJson(text: string, maxNesting = SAFE_NESTING): Json {
  let value: Json;
  try {
    value = JSON.parse(text) as Json;
  } catch (error) {
    throw new JsonError('invalid_json', `not valid JSON: ${(error as Error).message}`);
  }
  if (text.length > 2 * maxNesting && nestsDeeperThan(value, maxNesting))
    throw new JsonError('too_deep', `nested deeper than ${maxNesting} levels`);
  return MAY_HOLD_BIG_INTEGER.test(text) ? (JSON.parse(text, keepDigits) as Json) : value;
}

/** For text that this product wrote from a value of that type. */
export const parseStored = <T>(text: string): T =>
  JSON.parse(text, MAY_HOLD_BIG_INTEGER.test(text) ? keepDigits : undefined) as T;

export function stringifyJson(value: unknown, indent?: number): string {
  try {
    return JSON.stringify(value, undefined, indent);
  } catch {
    return JSON.stringify(
      value,
      (_key, item: unknown) => (typeof item === 'bigint' ? JSON.rawJSON(`${item}`) : item),
      indent,
    );
  }
}

const utf8 = new TextDecoder('utf-8', { fatal: true });

/** Reads what a caller sent. Broken UTF-8 is refused, because replacing it would change the request. */
export function parseJsonBytes(bytes: Uint8Array, maxNesting: number): Json {
  let text: string;
  try {
    text = utf8.decode(bytes);
  } catch {
    throw new JsonError('invalid_json', 'not valid JSON: the text is not UTF-8');
  }
  return parseJson(text, maxNesting);
}

export const escapePointer = (key: string): string => key.replaceAll('~', '~0').replaceAll('/', '~1');

export const pointerSegments = (pointer: string): string[] =>
  pointer
    .split('/')
    .slice(1)
    .map((segment) => segment.replaceAll('~1', '/').replaceAll('~0', '~'));
