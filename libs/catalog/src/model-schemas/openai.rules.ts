import { propertiesOf, requiredOf } from '../tool.ts';
import { isObject, type Json, type JsonObject } from '@reach/contracts';
import { asList, asObject, definitionOf, keepKeywords, mapSchemas, mapValues, nameIn, typesOf } from './walk.rules.ts';

const KEYWORDS = new Set(
  `$ref $defs type enum const description properties required additionalProperties items anyOf pattern minItems
   maxItems minimum maximum exclusiveMinimum exclusiveMaximum multipleOf`.split(/\s+/),
);
const FORMATS: Json[] = ['date-time', 'time', 'date', 'duration', 'email', 'hostname', 'ipv4', 'ipv6', 'uuid'];

/** Without these the model would not know what to write. */
const INEXPRESSIBLE = [
  'allOf',
  'prefixItems',
  'patternProperties',
  'unevaluatedProperties',
  'dependentSchemas',
  'if',
  'not',
];

/** OpenAI's limits, but for the text: it allows 120,000 characters in all, and only 15,000 in one long enum. */
const LIMITS = { schemas: 5000, depth: 10, enumValues: 1000, characters: 15_000 };

/** Whether strict mode can say what the schema says, and the router can tell which nulls stand for "absent". */
function fitsStrictMode(root: JsonObject): boolean {
  const used = { schemas: 0, enumValues: 0, characters: 0 };

  function fits(schema: Json | undefined, depth: number, inUnion: boolean, path: string[]): boolean {
    if (!isObject(schema) || ++used.schemas > LIMITS.schemas || depth > LIMITS.depth) return false;
    if (INEXPRESSIBLE.some((keyword) => keyword in schema)) return false;
    const name = nameIn(schema);
    const union = schema.anyOf ?? schema.oneOf;
    const saysMore = ['type', 'properties', 'required', 'items', 'enum', 'const'].some((keyword) => keyword in schema);
    if (name !== undefined) {
      const target = definitionOf(root, name);
      const step = `${name} ${inUnion}`;
      if (saysMore || union || target.$ref) return false;
      used.characters += name.length;
      return path.includes(step) || fits(target, depth, inUnion, [...path, step]);
    }
    if (union) {
      const isAlone = depth > 1 && !saysMore && !(schema.anyOf && schema.oneOf);
      return isAlone && asList(union).every((one) => fits(one, depth, true, path));
    }

    const types = typesOf(schema);
    const properties = propertiesOf(schema);
    const names = Object.keys(properties);
    const values = 'const' in schema ? [schema.const] : asList(schema.enum);
    used.enumValues += values.length;
    used.characters += JSON.stringify([names, values.filter((value) => typeof value === 'string')]).length;
    if (!types.length || values.some((value) => typeof value === 'object' && value !== null)) return false;
    if (types.includes('array') ? !fits(schema.items, depth + 1, inUnion, path) : 'items' in schema) return false;
    if (!types.includes('object')) return !names.length;

    const required = requiredOf(schema);
    return (
      (schema.additionalProperties === false || (schema.additionalProperties === undefined && names.length > 0)) &&
      required.every((key) => names.includes(key)) &&
      !(inUnion && required.length < names.length) &&
      names.every((key) => fits(properties[key], depth + 1, inUnion, path))
    );
  }
  return fits(root, 1, false, []) && used.enumValues <= LIMITS.enumValues && used.characters <= LIMITS.characters;
}

function orNull(schema: JsonObject): JsonObject {
  if (schema.type && !schema.enum && !('const' in schema)) {
    return { ...schema, type: [...new Set([...typesOf(schema), 'null'])] };
  }
  const { description, ...rest } = schema;
  return { anyOf: [rest, { type: 'null' }], ...(description !== undefined && { description }) };
}

function makeStrict({ oneOf, ...given }: JsonObject): JsonObject {
  const schema = keepKeywords({ ...given, ...(oneOf !== undefined && { anyOf: oneOf }) }, (keyword, value) =>
    keyword === 'format' ? FORMATS.includes(value) : KEYWORDS.has(keyword),
  );
  if (schema.$ref) return { $ref: schema.$ref };
  if (!typesOf(schema).includes('object')) return schema;
  const required = requiredOf(schema);
  const properties = mapValues(propertiesOf(schema), (child, name) =>
    required.includes(name) ? child : orNull(asObject(child)),
  );
  return { ...schema, properties, required: Object.keys(properties), additionalProperties: false };
}

/** The schema for strict mode, in which every field is required and an optional one may be null; if there is one. */
export const strictSchema = (root: JsonObject): JsonObject | undefined =>
  root.type === 'object' && fitsStrictMode(root) ? mapSchemas(root, makeStrict) : undefined;
