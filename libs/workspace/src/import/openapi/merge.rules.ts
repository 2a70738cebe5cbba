import { isObject, type Json, type JsonObject } from '@reach/contracts';
import { type Documents, listIn, objectIn } from './documents.ts';
import { typesOf } from './keywords.rules.ts';

const isPlainObject = (schema: JsonObject) =>
  typesOf(schema).every((type) => type === 'object' || type === 'null') &&
  ['enum', 'const', 'items', 'format', 'pattern', 'patternProperties'].every((keyword) => !(keyword in schema)) &&
  // A parent that lists its children adds nothing to any of them.
  (!(schema.oneOf ?? schema.anyOf) || 'discriminator' in schema);

/** A schema with the objects in its `allOf` folded into it, which is how documents say "inherits". */
export function merged(documents: Documents, given: Json | undefined): JsonObject {
  const schema = documents.resolve(given);
  if (!Array.isArray(schema.allOf)) return schema;
  const parts: JsonObject[] = [];
  const others: Json[] = [];
  const seen = new Set([schema]);
  const gather = (owner: JsonObject) => {
    for (const member of listIn(owner.allOf)) {
      const part = documents.resolve(member);
      if (seen.has(part)) continue;
      seen.add(part);
      if (isPlainObject(part)) gather(part);
      else others.push(member);
    }
    parts.push(owner);
  };
  gather(schema);

  const properties = new Map<string, Json>();
  for (const [name, property] of parts.flatMap((part) => Object.entries(objectIn(part.properties)))) {
    const inherited = properties.get(name);
    const refines = isObject(inherited) && isObject(property) && !property.$ref && !property.type;
    properties.set(name, refines ? { ...inherited, ...property } : property);
  }
  const own = (keyword: string) => {
    const value = parts.findLast((part) => keyword in part)?.[keyword];
    return value === undefined ? {} : { [keyword]: value };
  };
  return {
    ...schema,
    ...own('type'),
    ...own('description'),
    ...own('additionalProperties'),
    properties: Object.fromEntries(properties),
    required: parts.flatMap((part) => listIn(part.required)),
    allOf: others,
  };
}
