import {
  bodyKindOf,
  escapePointer,
  type FieldProblem,
  type HttpParameter,
  isObject,
  type Json,
  type JsonObject,
} from '@reach/contracts';
import { oncePer } from '@reach/runtime';
import { echo } from './schema-validator.ts';
import { asText, Template } from './template.ts';
import { propertiesOf, type Tool } from './tool.ts';

// Slashes are encoded, but some servers and proxies decode before they resolve dots, or ignore what follows a semicolon.
const LEAVES_ITS_SEGMENT = /^$|(^|[/\\])\.\.?([/\\;]|$)|\p{Cc}/u;
const HEADER_TEXT = /^[ -~]*$/;

const IN_PATH = 'a number, or text that is not empty and has no "." or ".." segment and no control character';
const FILE = 'text, or an object with `base64` or `text`, and optionally `filename` and `content_type`';

export const pathOf = oncePer((tool: Tool) => new Template(tool.manifest.http?.path ?? ''));

export const parametersOf = oncePer(
  (tool: Tool) => new Map<string, HttpParameter>(Object.entries(tool.manifest.http?.parameters ?? {})),
);

/** The texts that a parameter is written from. */
const partsOf = (value: Json): string[] =>
  (isObject(value) ? Object.entries(value).flat() : [value].flat()).map(asText);

/** Only a manifest that lists the parameter may take a list or an object for it. */
function leavesPath(value: Json, parameter: HttpParameter | undefined): boolean {
  if (typeof value === 'object' && (value === null || !parameter)) return true;
  const parts = partsOf(value);
  return !parts.length || parts.some((part) => LEAVES_ITS_SEGMENT.test(part));
}

function isFile(value: Json): boolean {
  if (!isObject(value)) return typeof value === 'string';
  const { base64, text, filename = '', content_type: type = '' } = value;
  const hasContent =
    typeof base64 === 'string'
      ? text === undefined && /^[\w+/\s-]*={0,2}$/.test(base64.trimEnd())
      : typeof text === 'string';
  return hasContent && typeof filename === 'string' && typeof type === 'string' && HEADER_TEXT.test(type);
}

function unusableBody({ manifest: { http } }: Tool, values: JsonObject): FieldProblem[] {
  const body = http?.body;
  if (typeof body !== 'object') return [];
  const at = body.argument === undefined ? '' : `/${escapePointer(body.argument)}`;
  const content = body.argument === undefined ? values : values[body.argument];
  const kind = bodyKindOf(body.type);
  if (kind === 'json' || content === undefined) return [];
  if (kind === 'raw') return isFile(content) ? [] : [{ path: at, expected: FILE }];
  if (!isObject(content)) return [{ path: at, expected: 'an object', received: echo(content) }];
  return Object.entries(body.fields ?? {})
    .filter(([name, { file }]) => file && ![content[name] ?? ''].flat().every(isFile))
    .map(([name]) => ({ path: `${at}/${escapePointer(name)}`, expected: FILE }));
}

/** The names in a query or form that the manifest has given a meaning. */
const reservedNames = oncePer((tool: Tool) => {
  const { input_schema: schema, inject, http } = tool.manifest;
  const named = [...Object.keys(propertiesOf(schema)), ...Object.keys(inject)];
  return new Set([
    ...named.map((name) => parametersOf(tool).get(name)?.name ?? name),
    ...Object.keys(http?.query ?? {}),
  ]);
});

/** An exploded object's keys are written as names of their own. */
const spreadsKeys = ({ style = 'form', explode = style === 'form' }: Pick<HttpParameter, 'style' | 'explode'>) =>
  explode && style !== 'deepObject' && style !== 'json';

/** The arguments that would lead to another path than the manifest's, or that a header or body can't carry. */
export function unsafePathArguments(tool: Tool, values: JsonObject): FieldProblem[] {
  const parameters = parametersOf(tool);
  const problems = unusableBody(tool, values);
  const check = (name: string, expected: string, isUnsafe: (value: Json) => boolean) => {
    const value = Object.hasOwn(values, name) ? values[name] : undefined;
    if (value !== undefined && isUnsafe(value))
      problems.push({ path: `/${escapePointer(name)}`, expected, received: echo(value) });
  };
  for (const name of pathOf(tool).names) check(name, IN_PATH, (value) => leavesPath(value, parameters.get(name)));
  const checkKeys = (name: string) =>
    check(name, 'an object with no key that names another argument', (value) =>
      Object.keys(isObject(value) ? value : {}).some((key) => key !== name && reservedNames(tool).has(key)),
    );
  for (const [name, parameter] of parameters) {
    if (parameter.in === 'header' && parameter.style !== 'json')
      check(name, 'printable ASCII text', (value) => !partsOf(value).every((part) => HEADER_TEXT.test(part)));
    else if (parameter.in !== 'path' && spreadsKeys(parameter)) checkKeys(name);
  }
  const body = tool.manifest.http?.body;
  if (typeof body === 'object')
    for (const [name, field] of Object.entries(body.fields ?? {}))
      if ((field.style ?? field.explode) && spreadsKeys(field)) checkKeys(name);
  return problems;
}
