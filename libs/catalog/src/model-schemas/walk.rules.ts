import { isObject, type Json, type JsonObject, stringifyJson } from '@reach/contracts';

const ONE = [
  'items',
  'additionalProperties',
  'unevaluatedItems',
  'unevaluatedProperties',
  'propertyNames',
  'contains',
  'contentSchema',
  'not',
  'if',
  'then',
  'else',
];
const LISTS = ['allOf', 'anyOf', 'oneOf', 'prefixItems'];
const MAPS = ['properties', 'patternProperties', 'dependentSchemas', '$defs'];

export const DEFS = '#/$defs/';

export const asObject = (value: Json | undefined): JsonObject => (isObject(value) ? value : {});
export const asList = (value: Json | undefined): Json[] => (Array.isArray(value) ? value : []);
export const typesOf = ({ type = [] }: JsonObject): Json[] => (Array.isArray(type) ? type : [type]);

export const mapValues = (object: JsonObject, change: (value: Json, key: string) => Json): JsonObject =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));

export const filterKeys = (object: JsonObject, keep: (key: string, value: Json) => boolean): JsonObject =>
  Object.fromEntries(Object.entries(object).filter(([key, value]) => keep(key, value)));

/** A copy with each schema directly inside changed. Data, such as a default, is left alone. */
export function mapChildren(schema: JsonObject, change: (child: JsonObject) => JsonObject): JsonObject {
  const visit = (child: Json) => (isObject(child) ? change(child) : child);
  return mapValues(schema, (value, keyword) => {
    if (ONE.includes(keyword)) return visit(value);
    if (LISTS.includes(keyword)) return asList(value).map(visit);
    return MAPS.includes(keyword) ? mapValues(asObject(value), visit) : value;
  });
}

/** Changes every schema in the tree, each before those inside it. */
export const mapSchemas = (schema: JsonObject, change: (schema: JsonObject) => JsonObject): JsonObject =>
  mapChildren(change(schema), (child) => mapSchemas(child, change));

export const nameIn = ({ $ref }: JsonObject): string | undefined =>
  typeof $ref === 'string' ? $ref.slice(DEFS.length) : undefined;

export const definitionOf = (root: JsonObject, name: string): JsonObject => asObject(asObject(root.$defs)[name]);

export function withoutUnusedDefinitions(root: JsonObject): JsonObject {
  const { $defs, ...schema } = root;
  const used = new Set<string>();
  const note = (child: JsonObject) => {
    const name = nameIn(child);
    if (name !== undefined) used.add(name);
    return child;
  };
  mapSchemas(schema, note);
  for (const name of used) mapSchemas(definitionOf(root, name), note);
  return used.size ? { ...schema, $defs: filterKeys(asObject($defs), (name) => used.has(name)) } : schema;
}

export const withRemark = (schema: JsonObject, remark: string): JsonObject => ({
  ...schema,
  description: typeof schema.description === 'string' ? `${schema.description} (${remark})` : remark,
});

const WORTH_SAYING = /^(default|format|pattern|enum|const|multipleOf|uniqueItems|(exclusiveM|m)(in|ax)\w+)$/;

/** Drops keywords. Simple ones move into the description, where the model still reads them. */
export function keepKeywords(schema: JsonObject, keep: (keyword: string, value: Json) => boolean): JsonObject {
  const remarks = Object.entries(schema)
    .filter(([keyword, value]) => !keep(keyword, value) && WORTH_SAYING.test(keyword))
    .map(([keyword, value]) => `${keyword}: ${typeof value === 'string' ? value : stringifyJson(value)}`);
  const kept = filterKeys(schema, keep);
  return remarks.length ? withRemark(kept, remarks.join(', ')) : kept;
}
