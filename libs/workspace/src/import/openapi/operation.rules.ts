import { bodyKindOf, type Json, type JsonObject } from '@reach/contracts';
import { type Documents, listIn, objectIn, textIn } from './documents.ts';

/** An operation in OpenAPI 3's terms, whichever version described it, with its parameters' references followed. */
export interface Operation {
  method: string;
  path: string;
  source: JsonObject;
  parameters: JsonObject[];
  /** Its `content` is by media type. */
  body?: JsonObject;
  /** The content of a successful answer, by media type. It throws if a reference is broken. */
  answer(): JsonObject;
}

const COLLECTION_STYLES = new Map([
  ['ssv', 'spaceDelimited'],
  ['pipes', 'pipeDelimited'],
  ['tsv', 'tabDelimited'],
]);

/** Swagger 2.0 writes a parameter's schema into the parameter, and joins lists with commas unless it says otherwise. */
function fromSwagger(parameter: JsonObject): JsonObject {
  const { name = '', in: place = '', required = false, collectionFormat: format, ...schema } = parameter;
  const style = COLLECTION_STYLES.get(textIn(format));
  const isJoined = schema.type === 'array' && format !== 'multi' && objectIn(schema.items).type !== 'file';
  return {
    name,
    in: place,
    required,
    schema: schema.schema ?? schema,
    description: schema.description ?? '',
    ...(isJoined && { explode: false }),
    ...(style && { style }),
  };
}

const byType = (types: string[], media: JsonObject): JsonObject =>
  Object.fromEntries(types.map((type) => [type, media]));

function swaggerBody(parameters: JsonObject[], consumes: string[]): JsonObject | undefined {
  const whole = parameters.find((parameter) => parameter.in === 'body');
  if (whole) {
    const content = byType(consumes.length ? consumes : ['application/json'], { schema: whole.schema ?? {} });
    return { content, required: whole.required ?? false, description: whole.description ?? '' };
  }
  const fields = parameters.filter((parameter) => parameter.in === 'formData').map(fromSwagger);
  if (!fields.length) return undefined;
  const kinds = consumes.map(bodyKindOf);
  const hasFile = fields.some(({ schema }) =>
    [objectIn(schema).type, objectIn(objectIn(schema).items).type].includes('file'),
  );
  const isMultipart = hasFile || (kinds.includes('multipart') && !kinds.includes('form'));
  const named = (value: (field: JsonObject) => Json) =>
    Object.fromEntries(fields.map((field) => [textIn(field.name), value(field)]));
  const required = fields.filter((field) => field.required === true).map(({ name }) => textIn(name));
  const media = {
    schema: { type: 'object', properties: named(({ schema = {} }) => schema), required },
    encoding: named((field) => field),
  };
  return {
    content: byType([isMultipart ? 'multipart/form-data' : 'application/x-www-form-urlencoded'], media),
    required: required.length > 0,
  };
}

export function readOperation(documents: Documents, path: string, item: JsonObject, method: string): Operation {
  const source = documents.resolve(item[method]);
  const declared = [...listIn(item.parameters), ...listIn(source.parameters)].map((one) => {
    const { description } = objectIn(one);
    const parameter = documents.resolve(one);
    const place = textIn(parameter.in).trim().toLowerCase().replace('formdata', 'formData');
    return { ...parameter, in: place, ...(description && { description }) } as JsonObject;
  });
  // The operation's own parameter replaces the path's of the same name and place.
  const keyOf = ({ in: place, name }: JsonObject) =>
    `${textIn(place)} ${place === 'header' ? textIn(name).toLowerCase() : textIn(name)}`;
  const parameters = [...new Map(declared.map((one) => [keyOf(one), one])).values()];
  const success = () => {
    const responses = objectIn(source.responses);
    const answers = Object.keys(responses)
      .filter((status) => status.startsWith('2'))
      .map((status) => documents.resolve(responses[status]));
    return answers.find((answer) => answer.content ?? answer.schema) ?? {};
  };
  const common = { method: method.toUpperCase(), path, source };
  const isInBody = (parameter: JsonObject) => parameter.in === 'body' || parameter.in === 'formData';
  const outside = parameters.filter((parameter) => !isInBody(parameter));
  const types = (key: string) => listIn(source[key] ?? documents.root[key]).map(textIn);

  if (documents.root.swagger === undefined) {
    const body = source.requestBody
      ? documents.resolve(source.requestBody)
      : swaggerBody(parameters, types('consumes'));
    return { ...common, parameters: outside, body, answer: () => objectIn(success().content) };
  }
  return {
    ...common,
    parameters: outside.map(fromSwagger),
    body: swaggerBody(parameters, types('consumes')),
    answer() {
      const { schema } = success();
      return byType(types('produces').length ? types('produces') : ['application/json'], schema ? { schema } : {});
    },
  };
}
