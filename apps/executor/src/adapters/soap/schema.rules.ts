import { valueAt } from '@reach/catalog';
import { isObject, type Json, type JsonObject } from '@reach/contracts';

/** The part of a JSON Schema that describes one element, behind a `$ref` into the root if it has one. */
export function resolved(schema: Json | undefined, root: Json | undefined): JsonObject {
  if (!isObject(schema)) return {};
  const target = typeof schema.$ref === 'string' && valueAt(root ?? null, schema.$ref);
  return isObject(target) ? { ...target, ...schema } : schema;
}
