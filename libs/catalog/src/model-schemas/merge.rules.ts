import { propertiesOf, requiredOf } from '../tool.ts';
import { digest, type Json, type JsonObject } from '@reach/contracts';
import {
  asList,
  asObject,
  definitionOf,
  filterKeys,
  keepKeywords,
  nameIn,
  withoutUnusedDefinitions,
  withRemark,
} from './walk.rules.ts';

/** These depend on the keywords beside them, so a merge would change what they mean. */
const CONTEXTUAL = /^(additionalProperties|unevaluated\w+|prefixItems|(min|max)Contains|if|then|else)$/;

const distinct = (schemas: Json[]): Json[] => [...new Map(schemas.map((schema) => [digest(schema), schema])).values()];

function propertiesOfAll(parts: JsonObject[], combine: (schemas: Json[]) => Json): JsonObject {
  const entries = parts.flatMap((part) => Object.entries(propertiesOf(part)));
  return Object.fromEntries(
    Map.groupBy(entries, ([name]) => name)
      .entries()
      .map(([name, group]) => [name, combine(distinct(group.map(([, schema]) => schema)))]),
  );
}

/** One schema that takes all that every part takes, and maybe more. Where parts differ, the first wins. */
function mergeAll(parts: JsonObject[]): JsonObject {
  const telling = parts.filter((part) => Object.keys(part).some((keyword) => !/^(title|description)$/.test(keyword)));
  const loosen = (part: JsonObject) =>
    filterKeys(part, (keyword) => !CONTEXTUAL.test(keyword) && !(keyword === 'items' && part.prefixItems));
  const merged = Object.assign({}, ...(telling.length > 1 ? parts.map(loosen) : parts).toReversed()) as JsonObject;
  if (merged.properties) {
    merged.properties = propertiesOfAll(parts, (schemas) => (schemas.length > 1 ? { allOf: schemas } : schemas[0]!));
  }
  if (merged.required) merged.required = [...new Set(parts.flatMap(requiredOf))];
  return merged;
}

/** The schema with its own reference and `allOf` merged in. A definition is merged once, which ends any cycle. */
export function flatten(schema: JsonObject, root: JsonObject, merged = new Set<string>()): JsonObject {
  const { $ref: _, allOf, ...own } = schema;
  const name = nameIn(schema);
  const parts = asList(allOf).map(asObject);
  if (name !== undefined && !merged.has(name)) parts.unshift(definitionOf(root, name));
  if (name !== undefined) merged.add(name);
  return parts.length ? mergeAll([own, ...parts.map((part) => flatten(part, root, merged))]) : own;
}

/** An object with the fields of every alternative. Which of them go together is left to the description. */
function mergeAlternatives(alternatives: JsonObject[]): JsonObject {
  const [first = [], ...others] = alternatives.map(requiredOf);
  const required = first.filter((name) => others.every((names) => names.includes(name)));
  const choices = new Set(
    alternatives.map((one) =>
      requiredOf(one)
        .filter((name) => !required.includes(name))
        .join(' and '),
    ),
  );
  const merged = {
    properties: propertiesOfAll(alternatives, (schemas) => (schemas.length > 1 ? { anyOf: schemas } : schemas[0]!)),
    required,
  };
  return choices.has('') ? merged : withRemark(merged, `Give one of: ${[...choices].join('; ')}`);
}

function asOneObject(schema: JsonObject, root: JsonObject, merged: Set<string>): JsonObject {
  const { anyOf, oneOf, ...own } = flatten(schema, root, merged);
  const unions = [anyOf, oneOf]
    .filter((union) => union !== undefined)
    .map((union) => mergeAlternatives(asList(union).map((one) => asOneObject(asObject(one), root, new Set(merged)))));
  if (!unions.length) return own;
  const remarks = unions.flatMap(({ description }) => (typeof description === 'string' ? description : []));
  return remarks.reduce(withRemark, mergeAll([own, ...unions.map(({ description: _, ...union }) => union)]));
}

/** One tool with a union, `not` or `enum` at the top of its schema makes a provider refuse the whole request. */
export function withObjectRoot(root: JsonObject): JsonObject {
  const schema = keepKeywords(asOneObject(root, root, new Set()), (keyword) => !/^(not|enum|const)$/.test(keyword));
  return withoutUnusedDefinitions({ ...schema, type: 'object', properties: propertiesOf(schema) });
}

const PLAIN_KEY = /^[A-Za-z0-9_.-]{1,64}$/;

/** Anthropic refuses an argument named like `filter[id]`, but takes a pattern that matches only that name. */
export function withPlainKeys(root: JsonObject): JsonObject {
  const properties = propertiesOf(root);
  const patterns = Object.entries(properties)
    .filter(([name]) => !PLAIN_KEY.test(name))
    .map(([name, schema]) => [`^${name.replaceAll(/[$()*+.?[\\\]^{|}]/g, '\\$&')}$`, schema] as const);
  if (!patterns.length) return root;
  return {
    ...root,
    properties: filterKeys(properties, (name) => PLAIN_KEY.test(name)),
    patternProperties: { ...asObject(root.patternProperties), ...Object.fromEntries(patterns) },
  };
}
