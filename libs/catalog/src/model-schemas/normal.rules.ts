import { isObject, type Json, type JsonObject, pointerSegments } from '@reach/contracts';
import { asObject, DEFS, filterKeys, keepKeywords, mapSchemas, typesOf } from './walk.rules.ts';

/** JSON Schema 2020-12, without what names or locates a schema. Vendors' keywords cost tokens and mean nothing. */
const KEYWORDS = new Set(
  `$ref type enum const title description default examples deprecated format pattern minLength maxLength
   contentEncoding contentMediaType minimum maximum exclusiveMinimum exclusiveMaximum multipleOf items prefixItems
   minItems maxItems uniqueItems contains minContains maxContains unevaluatedItems properties required
   additionalProperties patternProperties propertyNames minProperties maxProperties unevaluatedProperties
   dependentRequired dependentSchemas allOf anyOf oneOf not if then else`.split(/\s+/),
);

/** Lookaround, back references, named groups and Unicode classes, which providers' regular expressions lack. */
const UNPORTABLE_PATTERN = /\(\?[=!<]|\\[1-9kpP]|\\u\{/;

function upgrade(given: JsonObject): JsonObject {
  const schema = { ...given };
  if (Array.isArray(given.items)) {
    if (given.items.length) schema.prefixItems = given.items;
    schema.items = given.additionalItems ?? {};
  }
  if (isObject(given.dependencies)) {
    schema.dependentRequired = filterKeys(given.dependencies, (_, value) => Array.isArray(value));
    schema.dependentSchemas = filterKeys(given.dependencies, (_, value) => !Array.isArray(value));
  }
  const types = typesOf(given);
  if (given.nullable === true && types.length && !types.includes('null')) schema.type = [...types, 'null'];
  // OpenAI refuses an array that doesn't say what it holds.
  if (types.includes('array')) schema.items ??= {};
  return keepKeywords(schema, (keyword, value) =>
    keyword === 'pattern' ? !UNPORTABLE_PATTERN.test(value as string) : KEYWORDS.has(keyword),
  );
}

function targetOf(root: JsonObject, reference: string): Json | undefined {
  if (!/^#(\/|$)/.test(reference)) return undefined;
  return pointerSegments(decodeURIComponent(reference)).reduce<Json | undefined>(
    (at, key) => (typeof at === 'object' && at !== null ? (at as JsonObject)[key] : undefined),
    root,
  );
}

/**
 * A schema of any dialect as 2020-12, in which every reference is `#/$defs/<plain name>`. A reference that is no
 * JSON Pointer, such as one to an anchor, comes to allow anything.
 */
export function normalize(root: JsonObject): JsonObject {
  const definitions = new Map<string, { name: string; target: JsonObject }>();
  const taken = new Set<string>();
  const nameFor = (reference: string, target: JsonObject): string => {
    const known = definitions.get(reference);
    if (known) return known.name;
    const stem =
      pointerSegments(reference)
        .at(-1)
        ?.replaceAll(/[^A-Za-z0-9_]/g, '_') || 'arguments';
    let name = stem;
    for (let copy = 2; taken.has(name); copy++) name = `${stem}_${copy}`;
    taken.add(name);
    definitions.set(reference, { name, target });
    return name;
  };
  const convert = (schema: JsonObject) =>
    mapSchemas(schema, (given) => {
      const { $ref: reference, ...rest } = upgrade(given);
      const target = typeof reference === 'string' ? targetOf(root, reference) : undefined;
      return target === undefined ? rest : { $ref: DEFS + nameFor(reference as string, asObject(target)), ...rest };
    });

  const schema = convert(root);
  // The map grows while it is read, as definitions refer to others.
  const $defs = Object.fromEntries(definitions.values().map(({ name, target }) => [name, convert(target)]));
  return definitions.size ? { ...schema, $defs } : schema;
}
