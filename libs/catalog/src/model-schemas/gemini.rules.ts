import { propertiesOf, requiredOf } from '../tool.ts';
import type { JsonObject } from '@reach/contracts';
import { flatten } from './merge.rules.ts';
import {
  asList,
  asObject,
  definitionOf,
  keepKeywords,
  mapChildren,
  mapValues,
  nameIn,
  withRemark,
} from './walk.rules.ts';

const KEYWORDS = new Set(
  `$ref type format title description items prefixItems minItems maxItems minimum maximum anyOf properties
   additionalProperties required`.split(/\s+/),
);

function restrict(given: JsonObject): JsonObject {
  const { const: only, oneOf, ...schema } = given;
  if (only !== undefined) schema.enum = [only];
  if (oneOf) schema.anyOf ??= oneOf;
  // The patterns are dropped, and the fields that they let in must stay allowed.
  if (schema.patternProperties) delete schema.additionalProperties;
  if (schema.properties) schema.properties = mapValues(propertiesOf(schema), asObject);
  if (schema.required) {
    schema.properties = {
      ...Object.fromEntries(requiredOf(schema).map((name) => [name, {}])),
      ...propertiesOf(schema),
    };
  }
  return keepKeywords(schema, (keyword, value) =>
    keyword === 'enum'
      ? asList(value).every((one) => typeof one === 'string' || typeof one === 'number')
      : KEYWORDS.has(keyword),
  );
}

/** For `parametersJsonSchema`, which knows few keywords, nothing beside a reference, and only some cycles. */
export function geminiSchema(root: JsonObject): JsonObject {
  const $defs = new Map<string, JsonObject>();

  /** `open` holds the definitions that this schema is inside of. */
  function convert(schema: JsonObject, open: Set<string>): JsonObject {
    if (schema.allOf) {
      const merged = new Set(open);
      return convert(flatten(schema, root, merged), merged);
    }
    const name = nameIn(schema);
    const { $ref, ...own } = mapChildren(restrict(schema), (child) => convert(child, open));
    if (name === undefined) return own;
    const definition = definitionOf(root, name);
    if (open.has(name)) {
      const { type } = definition;
      return withRemark({ ...(type !== undefined && { type }), ...own }, `shaped like the enclosing ${name}`);
    }
    if (!$defs.has(name)) $defs.set(name, convert(definition, new Set(open).add(name)));
    return Object.keys(own).length ? { ...own, anyOf: [{ $ref: $ref! }] } : { $ref: $ref! };
  }

  const schema = convert(root, new Set());
  return $defs.size ? { ...schema, $defs: Object.fromEntries($defs) } : schema;
}
