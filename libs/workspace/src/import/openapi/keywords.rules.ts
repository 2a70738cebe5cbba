import { asText, isPattern } from '@reach/catalog';
import { isObject, type Json, type JsonObject, stringifyJson } from '@reach/contracts';
import { listIn, objectIn, textIn } from './documents.ts';

const TYPES = new Set(['string', 'number', 'integer', 'boolean', 'object', 'array', 'null']);
const COUNTS = ['minLength', 'maxLength', 'minItems', 'maxItems', 'minProperties', 'maxProperties'];
/** Others are private to an API, or, like `url`, are checked more narrowly than APIs mean them. */
const FORMATS = new Set([
  'date',
  'date-time',
  'duration',
  'email',
  'uuid',
  'uri',
  'ipv4',
  'ipv6',
  'byte',
  'int32',
  'int64',
]);
const MAX_DESCRIPTION_LENGTH = 400;

/** On one line, and ending at a sentence if it must be cut. */
export function clip(given: Json | undefined, length = MAX_DESCRIPTION_LENGTH): string {
  const text = textIn(given)
    .slice(0, 4 * length)
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim()
    .toWellFormed();
  if (text.length <= length) return text;
  const end = text.lastIndexOf('. ', length);
  return end > length / 4 ? text.slice(0, end + 1) : `${text.slice(0, length).toWellFormed()}…`;
}

export const typesOf = (schema: JsonObject): string[] => [
  ...new Set(
    [schema.type]
      .flat()
      .map((type) => (type === null ? 'null' : textIn(type).toLowerCase()))
      .filter((type) => TYPES.has(type)),
  ),
];

const isScalar = (value: Json | undefined): value is Json => value !== undefined && typeof value !== 'object';

/** In YAML, `1` under `type: string` and `"1"` under `type: integer` are easy slips. */
function asType(value: Json, types: string[]): Json {
  const type = types.filter((one) => one !== 'null').join();
  if (type === 'string') return isScalar(value) ? asText(value) : value;
  return /^(integer|number)$/.test(type) && typeof value === 'string' ? (numberIn(value) ?? value) : value;
}

export function exampleOf(schema: JsonObject): Json | undefined {
  const example = schema.example ?? schema['x-example'] ?? listIn(schema.examples)[0];
  return isScalar(example) && stringifyJson(example).length <= 100
    ? asType(example, typesOf(objectIn(schema.schema ?? schema)))
    : undefined;
}

function numberIn(value: Json | undefined): number | bigint | undefined {
  if (typeof value === 'bigint') return value;
  if (typeof value === 'string' && /^-?[1-9]\d{15,}$/.test(value)) return BigInt(value);
  return textIn(value) && Number.isFinite(Number(value)) ? Number(value) : undefined;
}

function bounds(schema: JsonObject): [string, Json | undefined][] {
  return (['inimum', 'aximum'] as const).flatMap((end): [string, Json | undefined][] => {
    const [inclusive, exclusive] = [`m${end}`, `exclusiveM${end}`];
    if (schema[exclusive] === true) return [[exclusive, numberIn(schema[inclusive])]];
    return [inclusive, exclusive].map((keyword) => [keyword, numberIn(schema[keyword])]);
  });
}

/** The variants of a choice among constants, as generators write an enum whose values have names. */
function constantsIn(variants: Json[]): JsonObject[] | undefined {
  const areConstants = variants.every((variant) => isObject(variant) && isScalar(variant.const));
  return variants.length && areConstants ? (variants as JsonObject[]) : undefined;
}

function valuesOf(schema: JsonObject, types: string[], constants?: JsonObject[]): Json[] | undefined {
  const listed = constants?.map((variant) => variant.const ?? null) ?? listIn(schema.enum);
  // Some documents put the items' values on the list.
  if (!listed.length || (types.includes('array') && !listed.some(Array.isArray))) return undefined;
  const values = listed.map((value) => asType(value, types));
  return [...new Set([...values, ...(types.includes('null') ? [null] : [])])];
}

const nonEmpty = <T>(list: T[]) => (list.length ? list : undefined);

/**
 * One schema's own keywords in JSON Schema 2020-12, whichever OpenAPI dialect they were written in. What makes no sense
 * is dropped, which leaves the judgement to the backend. Subschemas are not looked into.
 */
export function standardKeywords(schema: JsonObject): JsonObject {
  const types = typesOf(schema);
  if ((schema.nullable === true || schema['x-nullable'] === true) && types.length && !types.includes('null'))
    types.push('null');
  // Documents' variants often overlap, and `oneOf` would then refuse what the API takes.
  const [variants = [], moreVariants] = [listIn(schema.oneOf), listIn(schema.anyOf)].filter(({ length }) => length);
  const constants = constantsIn(variants);
  const meanings = constants?.flatMap(({ title, const: value }) =>
    title ? `${stringifyJson(value)}: ${textIn(title)}` : [],
  );
  const example = exampleOf(schema);
  const multipleOf = numberIn(schema.multipleOf);
  const properties = Object.entries(objectIn(schema.properties));
  const required = [
    ...listIn(schema.required).map(textIn),
    ...properties.flatMap(([name, property]) => (objectIn(property).required === true ? name : [])),
  ];
  const patterned = Object.entries(objectIn(schema.patternProperties));
  const more = schema.additionalProperties;

  const keywords: [string, Json | undefined][] = [
    ['type', types.length > 1 ? types : types[0]],
    ['description', clip(`${textIn(schema.description)} ${meanings?.join(', ') ?? ''}`) || undefined],
    ['enum', valuesOf(schema, types, constants)],
    ['const', schema.const],
    ['format', FORMATS.has(textIn(schema.format)) ? schema.format : undefined],
    // A pattern between slashes is a JavaScript literal, which nothing would match.
    [
      'pattern',
      isPattern(schema.pattern) && !/^\/.*\/[a-z]*$/.test(textIn(schema.pattern)) ? schema.pattern : undefined,
    ],
    ...bounds(schema),
    // In binary fractions 19.99 is no multiple of 0.01.
    ['multipleOf', Number.isInteger(multipleOf) && Number(multipleOf) > 0 ? multipleOf : undefined],
    ...COUNTS.map((keyword): [string, Json | undefined] => {
      const count = numberIn(schema[keyword]);
      return [keyword, Number.isSafeInteger(count) && Number(count) >= 0 ? count : undefined];
    }),
    ['uniqueItems', schema.uniqueItems === true || undefined],
    ['default', isScalar(schema.default) ? asType(schema.default, types) : undefined],
    ['examples', example === undefined ? undefined : [example]],
    ['deprecated', schema.deprecated === true || undefined],
    ['properties', properties.length ? schema.properties : undefined],
    ['required', nonEmpty([...new Set(required)])],
    [
      'patternProperties',
      patterned.length && patterned.every(([pattern]) => isPattern(pattern)) ? schema.patternProperties : undefined,
    ],
    [
      'additionalProperties',
      (isObject(more) || typeof more === 'boolean') && patterned.every(([pattern]) => isPattern(pattern))
        ? more
        : undefined,
    ],
    ['prefixItems', nonEmpty(listIn(schema.prefixItems))],
    [
      'items',
      isObject(schema.items) ? schema.items : listIn(schema.items).length ? { anyOf: listIn(schema.items) } : undefined,
    ],
    ['anyOf', constants ? undefined : nonEmpty(variants)],
    ['allOf', nonEmpty([...listIn(schema.allOf), ...(moreVariants ? [{ anyOf: moreVariants }] : [])])],
  ];
  return Object.fromEntries(keywords.filter((entry): entry is [string, Json] => entry[1] !== undefined));
}
