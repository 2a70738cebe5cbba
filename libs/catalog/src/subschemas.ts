import { isObject, type Json, type JsonObject, pointerSegments } from '@reach/contracts';

/** Their subschemas apply to the value itself, not to a part of it. */
export const IN_PLACE_KEYWORDS = ['allOf', 'anyOf', 'oneOf', 'not', 'if', 'then', 'else'];

const HOLDS_SCHEMAS = new Set([
  ...IN_PLACE_KEYWORDS,
  ...'items prefixItems additionalItems contains additionalProperties propertyNames'.split(' '),
  ...'unevaluatedItems unevaluatedProperties'.split(' '),
]);
const HOLDS_NAMED_SCHEMAS = new Set(['properties', 'patternProperties', 'dependentSchemas', '$defs', 'definitions']);

/** A copy of the schema with each of its direct subschemas replaced. */
export function mapSubschemas(schema: JsonObject, map: (subschema: Json, keyword: string) => Json): JsonObject {
  const mapped = Object.entries(schema).map(([keyword, value]): [string, Json] => {
    if (HOLDS_SCHEMAS.has(keyword))
      return [keyword, Array.isArray(value) ? value.map((item) => map(item, keyword)) : map(value, keyword)];
    if (!HOLDS_NAMED_SCHEMAS.has(keyword) || !isObject(value)) return [keyword, value];
    return [keyword, Object.fromEntries(Object.entries(value).map(([name, item]) => [name, map(item, keyword)]))];
  });
  return Object.fromEntries(mapped);
}

/** Visits the schema and every schema within it. */
export function eachSchema(schema: Json, visit: (schema: JsonObject) => void): void {
  if (!isObject(schema)) return;
  visit(schema);
  for (const [keyword, value] of Object.entries(schema)) {
    if (HOLDS_SCHEMAS.has(keyword)) for (const item of [value].flat()) eachSchema(item, visit);
    else if (HOLDS_NAMED_SCHEMAS.has(keyword) && isObject(value))
      for (const item of Object.values(value)) eachSchema(item, visit);
  }
}

/** What a JSON Pointer leads to, if anything. A negative position counts from the end of a list. */
export const valueAt = (whole: Json, pointer: string): Json | undefined =>
  pointerSegments(pointer).reduce<Json | undefined>((at, key) => {
    if (Array.isArray(at)) return /^-?\d+$/.test(key) ? at.at(Number(key)) : undefined;
    return isObject(at) && Object.hasOwn(at, key) ? at[key] : undefined;
  }, whole);

/** By the rules that JSON Schema's `pattern` is read with. */
export function isPattern(pattern: Json | undefined): boolean {
  try {
    return typeof pattern === 'string' && Boolean(new RegExp(pattern, 'u'));
  } catch {
    return false;
  }
}

const PLAIN_KEYWORDS = new Set(
  `type const format required minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength minItems
   maxItems uniqueItems minProperties maxProperties title description default examples deprecated readOnly writeOnly
   contentEncoding contentMediaType properties items prefixItems additionalProperties allOf anyOf oneOf not $defs`.split(
    /\s+/,
  ),
);

/** For a schema that meets its metaschema: whether it has nothing else that Ajv could refuse. */
export function surelyCompiles(root: JsonObject): boolean {
  const isPlain = ([keyword, value]: [string, Json]) => {
    if (keyword === 'pattern') return isPattern(value);
    if (keyword === 'enum') return Array.isArray(value) && value.length > 0;
    if (keyword !== '$ref') return PLAIN_KEYWORDS.has(keyword);
    const target = typeof value === 'string' && /^#\/\$defs\/[\w.-]+$/.test(value) && valueAt(root, value);
    return isObject(target) && target.$ref === undefined;
  };
  let plain = true;
  eachSchema(root, (schema) => (plain &&= Object.entries(schema).every(isPlain)));
  return plain;
}
