import { asText, parametersOf, pathOf, type Tool } from '@reach/catalog';
import { type HttpBinding, type HttpBody, isObject, type Json, takesBody } from '@reach/contracts';
import { oncePer } from '@reach/runtime';
import type { BackendRequest } from '../adapter.ts';
import { encodeBody } from './body.rules.ts';
import { headerText, pairsOf, pathText, plainPairs } from './style.rules.ts';

export interface HttpRequest {
  method: string;
  /** Below the backend's URL, with the query. */
  path: string;
  headers: Record<string, string>;
  body?: string | Buffer;
}

const JSON_BODY: HttpBody = { type: 'application/json' };

/** What is the same in every request of a tool. */
const planOf = oncePer((tool: Tool) => {
  const binding: HttpBinding = tool.manifest.http ?? { method: 'GET', path: '/' };
  const { method, body = takesBody(method) ? JSON_BODY : 'none' } = binding;
  const headers = Object.entries(binding.headers ?? {}).map(([name, text]): [string, string] => [
    name.toLowerCase(),
    text,
  ]);
  return {
    method,
    body: body === 'none' ? undefined : body,
    skipsEmptyBody: method === 'DELETE' && !binding.body,
    headers: { accept: 'application/json', ...Object.fromEntries(headers) },
    query: Object.entries(binding.query ?? {}).flatMap(([name, text]) => pairsOf(name, text, {})),
  };
});

/** A null argument means an absent one, so the fields to clear come by name. A value, which may be injected, wins. */
function withNulls(given: Json | undefined, names: Json | undefined): Json | undefined {
  if (!Array.isArray(names) || !names.length || !(given === undefined || isObject(given))) return given;
  return { ...Object.fromEntries(names.map((name) => [asText(name), null])), ...given };
}

/** Each argument goes where `parameters` says. The others make the body, or go in the query if they don't. */
export function buildRequest({ tool, arguments: args, idempotencyKey, callbackUrl }: BackendRequest): HttpRequest {
  const plan = planOf(tool);
  const { method, body } = plan;
  const template = pathOf(tool);
  const parameters = parametersOf(tool);
  const headers: Record<string, string> = { ...plan.headers };
  const query = [plan.query];
  const cookies: string[][] = [];
  const fields: [string, Json][] = [];

  for (const [argument, value] of Object.entries(args)) {
    if (template.names.includes(argument) || argument === body?.argument || argument === body?.clear) continue;
    const parameter = parameters.get(argument);
    const name = parameter?.name ?? argument;
    if (!parameter && body && body.argument === undefined) fields.push([argument, value]);
    else if (!parameter) query.push(plainPairs(name, value));
    else if (parameter.in === 'header') headers[name.toLowerCase()] = headerText(value, parameter);
    else (parameter.in === 'cookie' ? cookies : query).push(pairsOf(name, value, parameter));
  }
  if (cookies.length) headers.cookie = [...(headers.cookie ? [headers.cookie] : []), ...cookies.flat()].join('; ');
  if (idempotencyKey) headers['idempotency-key'] = idempotencyKey;
  if (callbackUrl) headers['reach-callback-url'] = callbackUrl;

  const location = template.fill((argument) => {
    const parameter = parameters.get(argument);
    return pathText(parameter?.name ?? argument, args[argument] ?? '', parameter ?? {});
  });
  const search = query.flat().join('&');
  const path = search ? `${location}?${search}` : location;
  const given = body?.argument === undefined ? Object.fromEntries(fields) : args[body.argument];
  const value = body?.clear === undefined ? given : withNulls(given, args[body.clear]);
  if (!body || value === undefined || (plan.skipsEmptyBody && !fields.length)) return { method, headers, path };
  const { type, content } = encodeBody(value, body);
  headers['content-type'] = type;
  return { method, headers, path, body: content };
}
