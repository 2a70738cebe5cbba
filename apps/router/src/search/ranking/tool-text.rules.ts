import { isObject, type Json } from '@reach/contracts';
import { spellOut } from '@reach/search';

const MAX_DEPTH = 3;
const MAX_CHARACTERS = 2000;

function wordsIn(schema: Json | undefined, depth: number): string[] {
  if (!isObject(schema) || depth > MAX_DEPTH) return [];
  const { description, properties, items, enum: choices } = schema;
  return [
    ...[description, ...(Array.isArray(choices) ? choices : [])].filter((text) => typeof text === 'string'),
    ...Object.entries(isObject(properties) ? properties : {}).flatMap(([name, property]) => [
      spellOut(name),
      ...wordsIn(property, depth + 1),
    ]),
    ...wordsIn(items, depth + 1),
  ];
}

/** The names, descriptions and choices of a tool's arguments, which requests often mention. */
export const argumentsText = (schema: Json): string => wordsIn(schema, 0).join(' ').slice(0, MAX_CHARACTERS);
