import { asText, pathOf } from '@reach/catalog';
import { stringifyJson } from '@reach/contracts';
import type { BackendRequest } from '../adapter.ts';

export interface HttpRequest {
  method: string;
  /** Below the backend's URL, with the query. */
  path: string;
  headers: Record<string, string>;
  body?: string;
}

/** Arguments that the path doesn't use go in the query of a GET, and otherwise in a JSON body. */
export function buildRequest({ tool, arguments: args, idempotencyKey, callbackUrl }: BackendRequest): HttpRequest {
  const method = tool.manifest.http?.method ?? 'GET';
  const template = pathOf(tool);
  const path = template.render(args);
  const rest = Object.entries(args).filter(([name]) => !template.names.includes(name));
  const headers: Record<string, string> = { accept: 'application/json' };
  if (idempotencyKey) headers['idempotency-key'] = idempotencyKey;
  if (callbackUrl) headers['reach-callback-url'] = callbackUrl;

  if (method === 'GET') {
    const query = new URLSearchParams(
      rest.flatMap(([name, value]) => [value].flat().map((item): [string, string] => [name, asText(item)])),
    );
    return { method, headers, path: query.size ? `${path}?${query.toString()}` : path };
  }
  if (method === 'DELETE' && !rest.length) return { method, headers, path };
  headers['content-type'] = 'application/json';
  return { method, headers, path, body: stringifyJson(Object.fromEntries(rest)) };
}
