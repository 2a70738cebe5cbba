import { isObject, type Json } from '@reach/contracts';
import { spellOut, termsOf } from '@reach/search';

const MAX_DEPTH = 3;
const MAX_CHARACTERS = 2000;
const MAX_SENTENCES = 8;
const SENTENCE_END = /(?<=[.?!])\s+|(?<=[。？！])/;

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

/** The first sentences of a description that say something by themselves. */
export const sentencesOf = (description: string): string[] =>
  description
    .slice(0, MAX_CHARACTERS)
    .split(SENTENCE_END)
    .filter((sentence) => termsOf(sentence).length > 1)
    .slice(0, MAX_SENTENCES);
