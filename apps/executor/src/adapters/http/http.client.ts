import { type AddressRule, guardedPool, tuningOf, unsafePathArguments } from '@reach/catalog';
import { type Backend, KIB } from '@reach/contracts';
import { getOrCreate } from '@reach/runtime';
import type { Pool } from 'undici';
import type { Adapter, Answer, BackendRequest, Exchange } from '../adapter.ts';
import { buildRequest, type HttpRequest } from './request.rules.ts';
import { readBody } from './response.rules.ts';

const MAX_PROBE_BYTES = 64 * KIB;

export class HttpAdapter implements Adapter {
  readonly endpoints: string[];
  private readonly pools = new Map<string, { pool: Pool; basePath: string }>();

  constructor(
    private readonly backend: Backend,
    private readonly addresses: AddressRule,
  ) {
    this.endpoints = [backend.url].flat();
  }

  check(request: BackendRequest) {
    return unsafePathArguments(request.tool, request.arguments);
  }

  send(endpoint: string, request: BackendRequest, exchange: Exchange): Promise<Answer> {
    return this.dispatch(endpoint, buildRequest(request), tuningOf(request.tool).max_response_bytes, exchange);
  }

  probe(endpoint: string, exchange: Exchange): Promise<Answer> {
    return this.dispatch(
      endpoint,
      { method: 'GET', path: this.backend.health.path, headers: {} },
      MAX_PROBE_BYTES,
      exchange,
    );
  }

  async close(): Promise<void> {
    await Promise.all(this.pools.values().map(({ pool }) => pool.destroy()));
  }

  /** undici's lowest interface: it is the fastest, and the only one that tells when a request is about to be written. */
  private dispatch(endpoint: string, request: HttpRequest, maxBytes: number, exchange: Exchange): Promise<Answer> {
    const { pool, basePath } = getOrCreate(this.pools, endpoint, () => {
      const url = new URL(endpoint);
      return { pool: guardedPool(url, this.addresses), basePath: url.pathname.replace(/\/$/, '') };
    });
    const { method, path, headers, body } = request;
    return new Promise((resolve, reject) => {
      let head: Pick<Answer, 'status' | 'headers'>;
      const chunks: Buffer[] = [];
      let bytes = 0;
      pool.dispatch(
        {
          method,
          body,
          path: basePath + path,
          headers: { ...headers, traceparent: exchange.traceparent },
          idempotent: false,
        },
        {
          onRequestStart(controller) {
            exchange.sending();
            exchange.onAbandon(() => controller.abort(new Error('abandoned')));
          },
          onResponseStart: (_controller, status, responseHeaders) => void (head = { status, headers: responseHeaders }),
          onResponseData(controller, chunk) {
            bytes += chunk.length;
            if (bytes <= maxBytes) return void chunks.push(chunk);
            resolve({ ...head, body: null, unusable: `too large: over the limit of ${maxBytes} bytes` });
            controller.abort(new Error('too large'));
          },
          onResponseEnd: () =>
            resolve({ ...head, ...readBody(Buffer.concat(chunks), head.headers['content-type']?.toString()) }),
          onResponseError: (_controller, error) => reject(error),
        },
      );
    });
  }
}
