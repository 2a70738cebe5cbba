import { bodyKindOf, type Json, type JsonObject } from '@reach/contracts';
import { type Documents, listIn, objectIn } from './documents.ts';
import { typesOf } from './keywords.rules.ts';
import { merged } from './merge.rules.ts';
import type { Argument } from './parameters.rules.ts';

const saysNull = (schema: JsonObject) =>
  schema.nullable === true || schema['x-nullable'] === true || typesOf(schema).includes('null');

function takesNull(documents: Documents, given: Json): boolean {
  const schema = merged(documents, given);
  const variants = [...listIn(schema.anyOf), ...listIn(schema.oneOf)].map((one) => documents.resolve(one));
  return [objectIn(given), schema, ...variants].some(saysNull);
}

/** The fields of an update's converted `schema` that a null clears. In a JSON Merge Patch any optional one can be. */
export function clearableFields(documents: Documents, type: string, source: JsonObject, schema: JsonObject): string[] {
  if (bodyKindOf(type) !== 'json') return [];
  const properties = objectIn(source.properties);
  return Object.keys(objectIn(schema.properties)).filter(
    (name) =>
      !listIn(schema.required).includes(name) &&
      (type.includes('merge-patch') || takesNull(documents, properties[name] ?? {})),
  );
}

export const clearingArgument = (fields: string[]): Argument => ({
  required: false,
  schema: {
    type: 'array',
    description: 'Fields to clear, by sending them as null. Any other field without a value is not sent.',
    items: { type: 'string', enum: fields },
  },
});
