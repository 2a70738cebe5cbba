import { propertiesOf, requiredOf } from '@reach/catalog';
import { isObject, type Json, type JsonObject, pointerSegments } from '@reach/contracts';

function resolve(schema: Json | undefined, root: JsonObject): JsonObject {
  if (!isObject(schema)) return {};
  if (typeof schema.$ref !== 'string' || !schema.$ref.startsWith('#')) return schema;
  const target = pointerSegments(schema.$ref).reduce<Json | undefined>(
    (at, key) => (isObject(at) ? at[key] : undefined),
    root,
  );
  return isObject(target) ? target : {};
}

function prune(value: Json, given: Json | undefined, root: JsonObject): Json {
  if (typeof value !== 'object' || value === null) return value;
  const schema = resolve(given, root);
  if (Array.isArray(value)) return value.map((item) => prune(item, schema.items, root));
  const properties = propertiesOf(schema);
  const required = requiredOf(schema);
  // Inside a free-form object a null may be data.
  const isOptional = (name: string) => (schema === root || Object.hasOwn(properties, name)) && !required.includes(name);
  return Object.fromEntries(
    Object.entries(value)
      .filter(([name, child]) => child !== null || !isOptional(name))
      .map(([name, child]) => [name, prune(child, properties[name], root)]),
  );
}

const holdsNull = (value: Json): boolean =>
  value === null || (typeof value === 'object' && Object.values(value).some(holdsNull));

/** Models in strict mode must fill every field, and write null for those that they mean to leave out. */
export const withoutAbsentNulls = (args: JsonObject, schema: JsonObject): JsonObject =>
  holdsNull(args) ? (prune(args, schema, schema) as JsonObject) : args;
