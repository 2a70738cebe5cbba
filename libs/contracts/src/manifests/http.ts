import { z } from 'zod';

export const HTTP_METHODS = ['GET', 'HEAD', 'OPTIONS', 'POST', 'PUT', 'PATCH', 'DELETE'] as const;

/** The other methods change nothing, by HTTP's rules. */
export const takesBody = (method: string): boolean => !['GET', 'HEAD', 'OPTIONS'].includes(method);

/** The ways of writing a value that each part of a request allows, by OpenAPI's names. The first is the default. */
export const PARAMETER_STYLES = {
  path: ['simple', 'label', 'matrix', 'json'],
  query: ['form', 'spaceDelimited', 'pipeDelimited', 'tabDelimited', 'deepObject', 'json'],
  header: ['simple', 'json'],
  cookie: ['form', 'json'],
} as const;

const HEADER_TOKEN = /^[!#$%&'*+.^_`|~0-9A-Za-z-]+$/;
const MANAGED_HEADERS =
  /^(host|connection|content-(length|type)|transfer-encoding|keep-alive|upgrade|expect|te|trailer|accept-encoding|traceparent)$/i;

/** Whether a manifest may set this header or cookie. The connection and the body decide the other headers. */
export const isSettable = (place: 'header' | 'cookie', name: string): boolean =>
  HEADER_TOKEN.test(name) && (place === 'cookie' || !MANAGED_HEADERS.test(name));

const HeaderText = z.string().regex(/^[ -~]*$/, 'must be printable ASCII');
const MediaType = HeaderText.regex(/^[\w.+-]+\/[\w.+-]+ *(;.*)?$/, 'must be a media type, such as application/json');

const written = <Place extends keyof typeof PARAMETER_STYLES>(place: Place) => ({
  name: z.string().min(1).optional().describe("Its name in the request; by default the argument's"),
  style: z.enum(PARAMETER_STYLES[place]).optional(),
  explode: z.boolean().optional().describe('Write each item on its own; by default true for the style form'),
});

const Parameter = z.discriminatedUnion(
  'in',
  [
    z.strictObject({ in: z.literal('path'), ...written('path') }),
    z.strictObject({ in: z.literal('query'), ...written('query') }),
    z.strictObject({ in: z.literal('header'), ...written('header') }),
    z.strictObject({ in: z.literal('cookie'), ...written('cookie') }),
  ],
  'must be path, query, header or cookie',
);
export type HttpParameter = z.infer<typeof Parameter>;

const BodyField = z.strictObject({
  style: written('query').style,
  explode: written('query').explode,
  file: z.boolean().optional().describe('In a multipart body: text, or {base64, filename, content_type}'),
  type: MediaType.optional().describe("In a multipart body: the part's media type"),
});
export type BodyField = z.infer<typeof BodyField>;

const Body = z.strictObject({
  type: MediaType.default('application/json'),
  argument: z.string().optional().describe('The argument that is the whole body; the others then go in the query'),
  clear: z.string().optional().describe('In a JSON body: the argument that lists the fields to send as null'),
  fields: z.record(z.string(), BodyField).optional().describe('How the fields of a form or multipart body are written'),
});
export type HttpBody = z.infer<typeof Body>;

export const HttpBinding = z.strictObject({
  method: z.enum(HTTP_METHODS),
  path: z.string().regex(/^\/[^\s?#]*$/, 'must start with / and have no space, query or fragment'),
  parameters: z.record(z.string(), Parameter).optional().describe('Where arguments go, by their names'),
  query: z.record(z.string(), z.string()).optional().describe('Sent with every call'),
  headers: z.record(z.string(), HeaderText).optional().describe('Sent with every call'),
  body: z
    .union([z.literal('none'), Body])
    .optional()
    .describe('By default the other arguments go in the query of a GET, and otherwise in a JSON body'),
});
export type HttpBinding = z.infer<typeof HttpBinding>;

/** How a body of this media type is made from arguments. */
export function bodyKindOf(mediaType: string): 'json' | 'form' | 'multipart' | 'raw' {
  if (/^[^;]*[/+]json *(;|$)/i.test(mediaType)) return 'json';
  if (/^application\/x-www-form-urlencoded/i.test(mediaType)) return 'form';
  return /^multipart\/form-data/i.test(mediaType) ? 'multipart' : 'raw';
}
