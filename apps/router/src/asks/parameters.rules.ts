import { propertiesOf, requiredOf, type Revision, type Tool } from '@reach/catalog';
import { escapePointer, isObject, type Json, type JsonObject } from '@reach/contracts';
import { oncePer } from '@reach/runtime';
import { spellOut } from '@reach/search';

/** One argument of a tool, as a sentence can give it. For a list, it describes the items. */
export interface Parameter {
  name: string;
  /** As people say it: "order id". */
  label: string;
  required: boolean;
  isList: boolean;
  type?: string;
  options?: Json[];
  /** The argument's own pattern, or else that of its namesakes in other tools. */
  pattern?: RegExp;
  format?: string;
  /** The bounds of a number, as "≥ 1, ≤ 5000". */
  range?: string;
  /** It names a thing, so it is carried from turn to turn, and never made up. */
  isId: boolean;
  description?: string;
}

const ID_NAME = /(^| )(id|ids|sku|account|ref|reference)$|. (no|number)$/;
const BOUNDS = { minimum: '≥', exclusiveMinimum: '>', maximum: '≤', exclusiveMaximum: '<' };
const LITERAL_PREFIX = /^\^[A-Za-z]/;

const labelOf = (name: string) => spellOut(name).toLowerCase().trim();

export const namesAnId = (name: string): boolean => ID_NAME.test(labelOf(name));

const textOf = (value: Json | undefined) => (typeof value === 'string' ? value : undefined);

const fieldsOf = ({ inputSchema }: Tool) =>
  Object.entries(propertiesOf(inputSchema)).map(([name, schema]) => [name, isObject(schema) ? schema : {}] as const);

/** The pattern of each argument name on which all tools that give one agree. */
const sharedPatterns = oncePer(({ tools }: Revision) => {
  const byName = new Map<string, Set<string>>();
  for (const [name, { pattern }] of tools.flatMap(fieldsOf)) {
    if (typeof pattern === 'string') byName.getOrInsertComputed(name, () => new Set<string>()).add(pattern);
  }
  return new Map([...byName].flatMap(([name, patterns]) => (patterns.size === 1 ? [[name, [...patterns][0]]] : [])));
});

function describe(tool: Tool, name: string, field: JsonObject): Parameter {
  const isList = field.type === 'array';
  const schema = isList && isObject(field.items) ? field.items : field;
  const type = textOf([schema.type].flat().find((one) => one !== 'null'));
  const options = Array.isArray(schema.enum) ? schema.enum : undefined;
  const borrowed = namesAnId(name) && type === 'string' ? sharedPatterns(tool.revision).get(name) : undefined;
  const pattern = textOf(schema.pattern) ?? borrowed;
  const bounds = Object.entries(BOUNDS).flatMap(([key, sign]) =>
    typeof schema[key] === 'number' ? `${sign} ${schema[key]}` : [],
  );
  return {
    name,
    label: labelOf(name),
    required: requiredOf(tool.inputSchema).includes(name),
    isList,
    type,
    options,
    pattern: pattern === undefined ? undefined : new RegExp(pattern, 'u'),
    format: textOf(schema.format),
    range: bounds.join(', ') || undefined,
    isId: !options && (namesAnId(name) || schema.format === 'uuid' || LITERAL_PREFIX.test(pattern ?? '')),
    description: textOf(field.description),
  };
}

export const parametersOf = oncePer((tool: Tool): Parameter[] =>
  fieldsOf(tool).map(([name, field]) => describe(tool, name, field)),
);

export const isNumeric = ({ type }: Parameter): boolean => type === 'integer' || type === 'number';

/** Any words would do for it, so only a label or a question can say which are meant. */
export const isFreeText = (parameter: Parameter): boolean =>
  (parameter.type ?? 'string') === 'string' &&
  !parameter.isId &&
  !parameter.options &&
  !parameter.pattern &&
  !parameter.format;

/** What is wrong with one argument's value, whatever the others are. */
export function faultOf(tool: Tool, name: string, value: Json): string | undefined {
  const path = `/${escapePointer(name)}`;
  return tool.validateInput({ [name]: value }).find((problem) => `${problem.path}/`.startsWith(`${path}/`))?.expected;
}
