import { isObject, type Json, type JsonObject, parseJson, stringifyJson } from '@reach/contracts/json';

/** One argument of a tool, as a form shows it. What has no plainer control is typed as JSON. */
export interface Field {
  name: string;
  kind: 'text' | 'secret' | 'number' | 'choice' | 'json';
  required: boolean;
  description?: string;
  choices: Json[];
  hint?: string;
}

export class UnreadableField extends Error {
  constructor(readonly field: string) {
    super(field);
  }
}

function fieldOf(name: string, schema: JsonObject, required: boolean): Field {
  const types = [schema.type].flat().filter((type) => type !== 'null');
  const type = types.length === 1 ? types[0] : undefined;
  const choices = Array.isArray(schema.enum) ? schema.enum : type === 'boolean' ? [true, false] : [];
  const textKind = schema.writeOnly || schema.format === 'password' ? 'secret' : 'text';
  const plainKind = type === 'string' ? textKind : type === 'integer' || type === 'number' ? 'number' : 'json';
  const hint = schema.default ?? schema.format ?? schema.pattern;
  return {
    name,
    kind: choices.length ? 'choice' : plainKind,
    required,
    description: typeof schema.description === 'string' ? schema.description : undefined,
    choices,
    hint: hint === undefined || typeof hint === 'string' ? hint : stringifyJson(hint),
  };
}

export function fieldsOf({ properties, required }: JsonObject): Field[] {
  return Object.entries(isObject(properties) ? properties : {}).map(([name, schema]) =>
    fieldOf(name, isObject(schema) ? schema : {}, Array.isArray(required) && required.includes(name)),
  );
}

const isText = ({ kind }: Pick<Field, 'kind'>) => kind === 'text' || kind === 'secret';

export const textOf = (field: Field, value: Json | undefined): string =>
  value === undefined ? '' : isText(field) && typeof value === 'string' ? value : stringifyJson(value);

export function valueOf(field: Pick<Field, 'name' | 'kind'>, text: string): Json {
  try {
    return isText(field) ? text : parseJson(text);
  } catch {
    throw new UnreadableField(field.name);
  }
}

/** An empty field gives no argument. Whether the rest fit the schema is for the gateway to say. */
export const argumentsOf = (fields: Pick<Field, 'name' | 'kind'>[], texts: string[]): JsonObject =>
  Object.fromEntries(
    fields.flatMap((field, index) => {
      const text = texts[index];
      return text ? [[field.name, valueOf(field, text)]] : [];
    }),
  );
