import { Ajv2020 } from 'ajv/dist/2020.js';

// What each provider's documentation and SDK say that a tool's definition must be like.
const ajv = new Ajv2020({ strict: false, validateFormats: false });

const words = (text: string) => text.trim().split(/\s+/);
const STRICT_KEYWORDS = words(`$ref $defs type enum const description properties required additionalProperties items
  anyOf pattern format minItems maxItems minimum maximum exclusiveMinimum exclusiveMaximum multipleOf`);
const STRICT_FORMATS = words('date-time time date duration email hostname ipv4 ipv6 uuid');
const GEMINI_KEYWORDS = words(`$id $defs $ref $anchor type format title description enum items prefixItems minItems
  maxItems minimum maximum anyOf oneOf properties additionalProperties required propertyOrdering`);

function* schemasIn(schema, depth = 1) {
  if (typeof schema !== 'object' || schema === null) return;
  yield { schema, depth };
  const beside = [schema.anyOf, schema.oneOf, schema.allOf, Object.values(schema.$defs ?? {})].flat();
  const inside = [schema.properties, schema.patternProperties].flatMap((map) => Object.values(map ?? {}));
  for (const child of beside) yield* schemasIn(child, depth);
  for (const child of [...inside, schema.items, schema.additionalProperties, schema.prefixItems].flat()) {
    yield* schemasIn(child, depth + 1);
  }
}

const is = (schema, type: string) => [schema.type].flat().includes(type);
const targetOf = (root, { $ref }) => root.$defs?.[$ref.replace('#/$defs/', '')];

function* commonFaults(name: string, root) {
  if (!/^[a-zA-Z_][a-zA-Z0-9_-]{0,63}$/.test(name)) yield 'the name is not portable';
  if (root.type !== 'object' || !root.properties) yield 'the root is no object';
  for (const keyword of words('anyOf oneOf allOf not enum $ref')) if (keyword in root) yield `${keyword} at the root`;
  if (!ajv.validateSchema(root)) yield ajv.errorsText();
  for (const { schema } of schemasIn(root)) {
    if (schema.$ref && !targetOf(root, schema)) yield `${schema.$ref} leads nowhere`;
    if (is(schema, 'array') && schema.items === undefined) yield 'an array without items';
    if (/\(\?[=!<]|\\p\{/.test(schema.pattern ?? '')) yield `the pattern ${schema.pattern}`;
  }
}

function* strictFaults(root) {
  const total = { properties: 0, values: 0 };
  for (const { schema, depth } of schemasIn(root)) {
    const names = Object.keys(schema.properties ?? {});
    total.properties += names.length;
    total.values += schema.enum?.length ?? 0;
    yield* Object.keys(schema).filter((keyword) => !STRICT_KEYWORDS.includes(keyword));
    if (depth > 10) yield 'nested too deep';
    if (!schema.type && !schema.anyOf && !schema.$ref) yield 'no type';
    if (schema.$ref && Object.keys(schema).length > 1) yield 'keywords beside $ref';
    if (schema.format && !STRICT_FORMATS.includes(schema.format)) yield `the format ${schema.format}`;
    if (is(schema, 'object') && schema.additionalProperties !== false) yield 'an open object';
    if (is(schema, 'object') && schema.required?.join() !== names.join()) yield 'an optional field';
  }
  if (total.properties > 5000 || total.values > 1000) yield 'too large';
}

function* geminiFaults(root) {
  const acyclic = new Set();
  const hasCycle = (schema, path) => {
    if (acyclic.has(schema)) return false;
    if (path.includes(schema)) return true;
    const references = [...schemasIn(schema)].filter((one) => one.schema.$ref);
    return references.some((one) => hasCycle(targetOf(root, one.schema), [...path, schema])) || !acyclic.add(schema);
  };
  if (hasCycle(root, [])) yield 'a cycle';
  for (const { schema } of schemasIn(root)) {
    yield* Object.keys(schema).filter((keyword) => !GEMINI_KEYWORDS.includes(keyword));
    if (schema.$ref && Object.keys(schema).length > 1) yield 'keywords beside $ref';
    if (schema.enum?.some((value) => !['string', 'number'].includes(typeof value))) yield 'an enum of other values';
    if (schema.required?.some((name) => !Object.hasOwn(schema.properties ?? {}, name)))
      yield 'an undefined required field';
  }
}

function* keyFaults({ properties = {} }) {
  yield* Object.keys(properties).filter((key) => !/^[a-zA-Z0-9_.-]{1,64}$/.test(key));
}

export const FORMATS = ['openai', 'openai-responses', 'anthropic', 'gemini', 'mcp'];

/** Each definition in a `tools` value, with the rules of its provider that it breaks. */
export function readDefinitions(format: string, tools) {
  return tools
    .flatMap((tool) => tool.functionDeclarations ?? (format === 'openai' ? tool.function : tool))
    .map(({ name, strict, parameters, parametersJsonSchema, input_schema, inputSchema }) => {
      const schema = { gemini: parametersJsonSchema, anthropic: input_schema, mcp: inputSchema }[format] ?? parameters;
      const own = strict ? strictFaults : { gemini: geminiFaults, anthropic: keyFaults, mcp: keyFaults }[format];
      return { name, strict, schema, faults: [...commonFaults(name, schema), ...(own?.(schema) ?? [])] };
    });
}
