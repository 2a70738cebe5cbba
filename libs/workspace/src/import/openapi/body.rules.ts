import { type BodyField, bodyKindOf, type HttpBody, type Json, type JsonObject, takesBody } from '@reach/contracts';
import { clearableFields, clearingArgument } from './clear.rules.ts';
import { type Documents, listIn, objectIn, textIn } from './documents.ts';
import { clip, typesOf } from './keywords.rules.ts';
import { merged } from './merge.rules.ts';
import type { Operation } from './operation.rules.ts';
import { type Argument, isPortableName, styleOf } from './parameters.rules.ts';
import { FILE_SCHEMA, type Schemas } from './schemas.rules.ts';

export interface Body {
  binding: HttpBody | 'none';
  arguments: Map<string, Argument>;
}

const isFile = (schema: JsonObject) =>
  schema.type === 'file' ||
  schema.format === 'binary' ||
  schema.contentEncoding === 'binary' ||
  (schema.contentMediaType !== undefined && schema.contentEncoding === undefined);

/** The type to send for one that a document lists, which may be a range. */
function concreteType(listed: string, schema: JsonObject): string {
  const [range = ''] = listed.split(';');
  if (!range.includes('*') && range.includes('/')) return listed.trim();
  if (range.startsWith('multipart/')) return 'multipart/form-data';
  if (range.startsWith('text/')) return 'text/plain';
  return /^(\*|application\/|$)/.test(range) && !isFile(schema) && !range.includes('xml')
    ? 'application/json'
    : 'application/octet-stream';
}

/** Lower is better. */
export const rankOf = (type: string): number =>
  /^application\/json *(;|$)/i.test(type) ? 0 : ['json', 'form', 'multipart', 'raw'].indexOf(bodyKindOf(type)) + 1;

/** Gives each file in a multipart body the schema of a file argument, and lists them in `files`. */
function withFiles(documents: Documents, given: Json | undefined, files: Set<string>, depth = 0): JsonObject {
  const schema = { ...merged(documents, given) };
  for (const keyword of depth < 2 ? ['oneOf', 'anyOf', 'allOf'] : []) {
    if (schema[keyword])
      schema[keyword] = listIn(schema[keyword]).map((one) => withFiles(documents, one, files, depth + 1));
  }
  const properties = Object.entries(objectIn(schema.properties)).map(([name, property]): [string, Json] => {
    const field = documents.resolve(property);
    const isList = isFile(documents.resolve(field.items));
    if (!isList && ![field, ...listIn(field.anyOf).map(objectIn)].some(isFile)) return [name, property];
    files.add(name);
    return [
      name,
      { description: field.description ?? '', ...(isList ? { type: 'array', items: FILE_SCHEMA } : FILE_SCHEMA) },
    ];
  });
  return { ...schema, properties: Object.fromEntries(properties) };
}

function fieldsOf(media: JsonObject, isMultipart: boolean, files: Set<string>): Record<string, BodyField> | undefined {
  const encodings = objectIn(media.encoding);
  const fields = [...new Set([...Object.keys(encodings), ...files])].flatMap((name): [string, BodyField][] => {
    const encoding = objectIn(encodings[name]);
    const [type = ''] = textIn(encoding.contentType)
      .split(',')
      .map((one) => one.trim());
    const field: BodyField = files.has(name) ? { file: true } : {};
    if (!field.file && (encoding.style ?? encoding.explode) !== undefined)
      Object.assign(field, { style: 'form' }, styleOf('query', encoding));
    else if (isMultipart && /^[\w.+-]+\/[\w.+-]+$/.test(type)) field.type = type;
    else if (bodyKindOf(type) === 'json') field.style = 'json';
    return Object.keys(field).length ? [[name, field]] : [];
  });
  return fields.length ? Object.fromEntries(fields) : undefined;
}

/** A plain object's fields become arguments of their own. Any other body, or one with a name that is `taken`, is one argument. */
export function readBody(
  { body, method }: Operation,
  documents: Documents,
  schemas: Schemas,
  taken: Map<string, unknown>,
  omit: string[],
): Body {
  const [choice] = Object.entries(objectIn(body?.content))
    .map(([listed, media]) => ({ media: objectIn(media), listed }))
    .map(({ media, listed }) => ({
      media,
      type: concreteType(listed, listed.includes('*') ? documents.resolve(media.schema) : {}),
    }))
    .sort((a, b) => rankOf(a.type) - rankOf(b.type));
  if (!body || !choice) return { binding: 'none', arguments: new Map() };

  const { media, type } = choice;
  const kind = bodyKindOf(type);
  const files = new Set<string>();
  const source = kind === 'multipart' ? withFiles(documents, media.schema, files) : merged(documents, media.schema);
  const fields = kind === 'form' || kind === 'multipart' ? fieldsOf(media, kind === 'multipart', files) : undefined;
  let schema = schemas.convert(kind === 'raw' ? {} : source);
  if (kind === 'raw') {
    const isText = /^text\/|xml|yaml|ndjson|graphql/i.test(type) && !isFile(source);
    schema = isText ? { type: 'string', description: `The body, as ${type}` } : FILE_SCHEMA;
  }

  const properties = Object.entries(objectIn(schema.properties)).filter(([name]) => !omit.includes(name));
  const required = listIn(schema.required)
    .map(textIn)
    .filter((name) => !omit.includes(name));
  const isUpdate = method === 'PATCH' || method === 'PUT';
  const clearable = isUpdate
    ? clearableFields(documents, type, source, schema).filter((name) => !omit.includes(name))
    : [];
  let clear = 'clear_fields';
  while (taken.has(clear) || properties.some(([name]) => name === clear)) clear = `request_${clear}`;
  const clearing: [string, Argument][] = clearable.length ? [[clear, clearingArgument(clearable)]] : [];
  const binding = { type, ...(fields && { fields }), ...(clearable.length > 0 && { clear }) };
  const isRequired = body.required === true;
  const isPlain =
    (schema.properties !== undefined || schema.additionalProperties === false) &&
    typesOf(schema).every((one) => one === 'object' || one === 'null') &&
    !['anyOf', 'allOf', 'patternProperties', 'additionalProperties'].some((keyword) => schema[keyword]) &&
    required.every((name) => properties.some(([known]) => known === name));
  const mayBeAbsent = !isRequired && (!takesBody(method) || method === 'DELETE');
  if (isPlain && !mayBeAbsent && properties.every(([name]) => isPortableName(name) && !taken.has(name))) {
    const spread = properties.map(([name, one]): [string, Argument] => [
      name,
      { schema: objectIn(one), required: required.includes(name) },
    ]);
    return { binding, arguments: new Map([...spread, ...clearing]) };
  }

  let argument = 'body';
  while (taken.has(argument)) argument = `request_${argument}`;
  const description = clip(body.description);
  const whole = {
    ...(kind !== 'json' && kind !== 'raw' && { type: 'object' }),
    ...schema,
    ...(description && { description }),
  };
  return {
    binding: { ...binding, argument },
    arguments: new Map([[argument, { schema: whole, required: isRequired }], ...clearing]),
  };
}
