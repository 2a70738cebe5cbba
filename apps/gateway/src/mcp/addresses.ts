import type { FastifyRequest } from 'fastify';

export const METADATA_PATH = '.well-known/oauth-protected-resource';

const LOOPBACK = ['localhost', '127.0.0.1', '[::1]'];

export const tenantIn = ({ params }: FastifyRequest): string | undefined => (params as { tenant?: string }).tenant;

/** The endpoint that a request is for, and where its metadata is (RFC 9728). */
export function addressesOf(request: FastifyRequest, publicUrl: string | undefined) {
  const tenant = tenantIn(request);
  const base = publicUrl ?? `${request.protocol}://${request.host}`;
  const path = tenant === undefined ? 'mcp' : `mcp/${encodeURIComponent(tenant)}`;
  return { resource: `${base}/${path}`, metadata: `${base}/${METADATA_PATH}/${path}` };
}

/** The Host header proves nothing here: a page that rebinds its name to this machine sends its own in both. */
export function isOwnOrigin(origin: string, publicUrl: string | undefined): boolean {
  const url = URL.parse(origin);
  return url !== null && (LOOPBACK.includes(url.hostname) || url.origin === URL.parse(publicUrl ?? '')?.origin);
}
