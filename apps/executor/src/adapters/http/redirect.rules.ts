import type { Answer } from '../adapter.ts';
import type { HttpRequest } from './request.rules.ts';

const REDIRECTS = new Set([301, 302, 303, 307, 308]);

/** The path and query that a reference leads to from the given ones, unless it leaves the origin. */
export function pathWithin(origin: string, from: string, reference: string): string | undefined {
  const url = URL.parse(reference, origin + from);
  return url?.origin === origin && url.protocol !== 'blob:' ? url.pathname + url.search : undefined;
}

/** The request that follows a read's redirect. Only a 303 drops the body: without it, a search would be another one. */
export function redirected(origin: string, request: HttpRequest, { status, headers }: Answer): HttpRequest | undefined {
  if (!REDIRECTS.has(status) || typeof headers.location !== 'string') return undefined;
  const path = pathWithin(origin, request.path, headers.location);
  if (path === undefined) return undefined;
  if (status !== 303) return { ...request, path };
  const { 'content-type': _, ...rest } = request.headers;
  return { method: 'GET', path, headers: rest };
}
