import type { Json, JsonObject } from '@reach/contracts';
import { type Documents, listIn, objectIn, textIn } from './documents.ts';
import { clip, exampleOf, typesOf } from './keywords.rules.ts';
import { merged } from './merge.rules.ts';

const MAX_FIELDS = 60;
const MAX_DEPTH = 4;

const EXAMPLES = new Map<string, Json>([
  ['date-time', '2019-08-24T14:15:22Z'],
  ['date', '2019-08-24'],
  ['string', 'string'],
  ['integer', 0],
  ['number', 0],
  ['boolean', true],
  ['object', {}],
  ['array', []],
]);

/** The schema that says most about a value that may be one of several, or null. */
function mainSchema(documents: Documents, given: Json | undefined): JsonObject {
  let schema = merged(documents, given);
  for (let hops = 0; hops < MAX_DEPTH && !Object.keys(objectIn(schema.properties)).length && !schema.items; hops++) {
    const variants = [schema.oneOf, schema.anyOf, schema.allOf].flatMap(listIn);
    const variant = variants.find((one) => typesOf(objectIn(one)).join() !== 'null');
    if (variant === undefined) break;
    const { oneOf: _one, anyOf: _any, allOf: _all, ...own } = schema;
    schema = { ...own, ...merged(documents, variant) };
  }
  return schema;
}

/**
 * An answer's nearest fields with an example of each, as a schema that refuses nothing. Real answers often stray from
 * their documents, and a read that breaks its output schema fails.
 */
export function outlineOf(documents: Documents, given: Json): JsonObject | undefined {
  const root: JsonObject = {};
  const queue = [{ outline: root, source: given as Json | undefined, depth: 0 }];
  let fields = 0;
  for (const { outline, source, depth } of queue) {
    const schema = mainSchema(documents, source);
    const description = depth <= 2 && clip(objectIn(source).description ?? schema.description, 120);
    if (description) outline.description = description;
    const properties = Object.entries(objectIn(schema.properties)).filter(
      ([, one]) => objectIn(one).writeOnly !== true,
    );
    const inner = (one: Json | undefined) => {
      const child: JsonObject = {};
      queue.push({ outline: child, source: one, depth: depth + 1 });
      return child;
    };
    if (properties.length && depth < MAX_DEPTH && (!fields || fields + properties.length <= MAX_FIELDS)) {
      fields += properties.length;
      outline.properties = Object.fromEntries(properties.map(([name, one]) => [name, inner(one)]));
    } else if (schema.items && depth < MAX_DEPTH) outline.items = inner([schema.items].flat()[0]);
    else {
      const type = typesOf(schema).find((one) => one !== 'null') ?? (properties.length ? 'object' : '');
      const example =
        exampleOf(schema) ??
        schema.const ??
        listIn(schema.enum)[0] ??
        EXAMPLES.get(textIn(schema.format)) ??
        EXAMPLES.get(type);
      if (example !== undefined) outline.examples = [example];
    }
  }
  return (root.properties ?? root.items) ? root : undefined;
}
