import { pathOf, type Tool, valueAt } from '@reach/catalog';
import { bodyKindOf, escapePointer, type HttpBinding, type HttpBody, isSettable, takesBody } from '@reach/contracts';
import type { Place } from '../finding.ts';
import { checkArgumentsExist } from './subject.ts';

function checkParameters(tool: Tool, { parameters = {}, headers = {} }: HttpBinding, place: Place): void {
  const taken = new Map<string, string>();
  for (const [argument, parameter] of Object.entries(parameters)) {
    const path = ['http', 'parameters', argument];
    const fail = (message: string) => place.error(path, `${path.join('.')}: ${message}`);
    const { in: part, name = argument } = parameter;
    checkArgumentsExist(tool, [argument], place, path, true);
    if (pathOf(tool).names.includes(argument) !== (part === 'path'))
      fail(part === 'path' ? `the path has no {${argument}}` : `the path has {${argument}}, so it is "in: path"`);
    if ((part === 'header' || part === 'cookie') && !isSettable(part, name)) fail(`no ${part} "${name}" can be set`);
    const key = `${part} ${part === 'header' ? name.toLowerCase() : name}`;
    if (taken.has(key)) fail(`"${taken.get(key)}" is sent under the same name`);
    taken.set(key, argument);
  }
  for (const name of Object.keys(headers).filter((one) => !isSettable('header', one)))
    place.error(['http', 'headers', name], `http.headers: no header "${name}" can be set`);
}

function checkBody(tool: Tool, { type, argument, clear, fields }: HttpBody, place: Place): void {
  const kind = bodyKindOf(type);
  if (argument !== undefined) checkArgumentsExist(tool, [argument], place, ['http', 'body', 'argument'], true);
  else if (kind === 'raw')
    place.error(['http', 'body'], `http.body: a body of type ${type} needs an argument to hold it`);
  if (clear !== undefined) {
    const path = ['http', 'body', 'clear'];
    checkArgumentsExist(tool, [clear], place, path, true);
    if (kind !== 'json') place.error(path, 'http.body.clear: only a JSON body can hold a null');
    // Without the list, a caller could clear fields that the tool doesn't offer.
    if (!Array.isArray(valueAt(tool.inputSchema, `/properties/${escapePointer(clear)}/items/enum`)))
      place.error(path, `http.body.clear: "${clear}" must be a list whose items have an enum of the fields`);
  }
  if (fields && kind !== 'form' && kind !== 'multipart')
    place.error(['http', 'body', 'fields'], 'http.body.fields: only a form or a multipart body has fields');
  for (const [name, { file }] of Object.entries(fields ?? {})) {
    if (file && kind === 'form')
      place.error(['http', 'body', 'fields', name], 'a file needs a body of type multipart/form-data');
  }
}

export function checkHttp(tool: Tool, place: Place): void {
  const { http } = tool.manifest;
  if (!http) return;
  checkArgumentsExist(tool, pathOf(tool).names, place, ['http', 'path']);
  if (/[^!-~]/.test(pathOf(tool).fill(() => '')))
    place.error(['http', 'path'], 'http.path: percent-encode the characters that are not ASCII');
  if (!tool.isWrite && takesBody(http.method) && http.method !== 'POST') {
    place.error(['http', 'method'], `a ${http.method} changes something, so the tool's category must be write`);
  }
  checkParameters(tool, http, place);
  if (typeof http.body === 'object') checkBody(tool, http.body, place);
}
