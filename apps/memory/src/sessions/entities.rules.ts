import { isSensitive, redact, REDACTED, Template, type Tool } from '@reach/catalog';
import { isObject, type Json, type JsonObject, pointerSegments, type SessionEntity } from '@reach/contracts';
import { oncePer } from '@reach/runtime';
import { spellOut } from '@reach/search';

const MAX_VALUE_LENGTH = 200;
const MAX_PER_CALL = 12;
const MAX_DEPTH = 3;

const NAMES_A_THING = /\b(id|key|number|no|code|ref|reference|sku|slug|email|phone|address|username)$/i;

const maskedNames = oncePer(({ manifest }: Tool) =>
  Object.keys(manifest.mask).map((pointer) => pointerSegments(pointer).at(-1)),
);

/** The arguments that may be remembered: none that is sensitive, or that the tool's output would mask. */
export function memorable(tool: Tool, args: JsonObject): JsonObject {
  const strip = (value: Json): Json => {
    if (Array.isArray(value)) return value.map(strip);
    if (!isObject(value)) return value;
    const kept = Object.entries(value).filter(
      ([name, child]) => child !== REDACTED && !maskedNames(tool).includes(name),
    );
    return Object.fromEntries(kept.map(([name, child]) => [name, strip(child)]));
  };
  return strip(redact(tool, args)) as JsonObject;
}

const keysOf = oncePer(
  ({ manifest }: Tool) => new Template(`${manifest.resource ?? ''} ${manifest.http?.path ?? ''}`).names,
);

function* fieldsOf(value: Json | undefined, depth = 0): Generator<[string, SessionEntity['value']]> {
  // Of several results, none is "it".
  if (Array.isArray(value) && value.length === 1) yield* fieldsOf(value[0], depth);
  if (!isObject(value) || depth === MAX_DEPTH) return;
  for (const [name, child] of Object.entries(value)) {
    if (typeof child === 'object') yield* fieldsOf(child, depth + 1);
    else if (typeof child !== 'boolean' && child !== '' && `${child}`.length <= MAX_VALUE_LENGTH) yield [name, child];
  }
}

/** The things that a call named or returned, its own subject first. Amounts and free text are not things. */
export function entitiesIn(tool: Tool, args: JsonObject, output: Json | undefined): SessionEntity[] {
  const isThing = (name: string) =>
    keysOf(tool).includes(name) || (NAMES_A_THING.test(spellOut(name)) && !isSensitive(tool, name));
  const things = [...fieldsOf(args), ...fieldsOf(output)].filter(([name]) => isThing(name)).slice(0, MAX_PER_CALL);
  return [...Map.groupBy(things, ([, value]) => value)].map(([value, seen]) => ({
    value,
    names: [...new Set(seen.map(([name]) => name))],
    tools: [tool.name],
  }));
}
