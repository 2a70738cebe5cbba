import { promisify } from 'node:util';
import * as zlib from 'node:zlib';
import type { Pool } from 'undici';
import type { Answer, Exchange } from '../adapter.ts';
import type { HttpRequest } from './request.rules.ts';
import { readBody } from './response.rules.ts';

export interface SizedAnswer extends Answer {
  /** Of the body, after decompression. */
  bytes: number;
}

type Head = Pick<Answer, 'status' | 'headers'>;
type Decode = (bytes: Buffer, options: { maxOutputLength: number }) => Promise<Buffer>;

const DECODERS = new Map<string, Decode>([
  ['gzip', promisify(zlib.gunzip)],
  ['x-gzip', promisify(zlib.gunzip)],
  ['deflate', promisify(zlib.inflate)],
  ['br', promisify(zlib.brotliDecompress)],
  ['zstd', promisify(zlib.zstdDecompress)],
]);

const unusable = (head: Head, why: string): SizedAnswer => ({ ...head, body: null, bytes: 0, unusable: why });
const tooLarge = (head: Head, maxBytes: number) => unusable(head, `too large: over the limit of ${maxBytes} bytes`);

const read = (head: Head, bytes: Buffer): SizedAnswer => ({
  ...head,
  ...readBody(bytes, head.headers['content-type']?.toString()),
  bytes: bytes.length,
});

function decode(head: Head, bytes: Buffer, maxBytes: number): SizedAnswer | Promise<SizedAnswer> {
  const decompress = DECODERS.get(head.headers['content-encoding']?.toString().toLowerCase() ?? '');
  if (!decompress || !bytes.length) return read(head, bytes);
  return decompress(bytes, { maxOutputLength: maxBytes }).then(
    (plain) => read(head, plain),
    ({ code }: NodeJS.ErrnoException) =>
      code === 'ERR_BUFFER_TOO_LARGE' ? tooLarge(head, maxBytes) : unusable(head, 'not compressed as its header says'),
  );
}

/** undici's lowest interface: it is the fastest, and the only one that tells when a request is about to be written. */
export function dispatch(pool: Pool, request: HttpRequest, maxBytes: number, exchange: Exchange): Promise<SizedAnswer> {
  const { method, path, body } = request;
  const headers = { 'accept-encoding': 'gzip, br', ...request.headers, traceparent: exchange.traceparent };
  return new Promise((resolve, reject) => {
    let head: Head;
    const chunks: Buffer[] = [];
    let bytes = 0;
    pool.dispatch(
      { method, path, headers, body, idempotent: false },
      {
        onRequestStart(controller) {
          exchange.sending();
          exchange.onAbandon(() => controller.abort(new Error('abandoned')));
        },
        onResponseStart: (_controller, status, responseHeaders) => void (head = { status, headers: responseHeaders }),
        onResponseData(controller, chunk) {
          bytes += chunk.length;
          if (bytes <= maxBytes) return void chunks.push(chunk);
          resolve(tooLarge(head, maxBytes));
          controller.abort(new Error('too large'));
        },
        onResponseEnd: () => resolve(decode(head, Buffer.concat(chunks), maxBytes)),
        onResponseError: (_controller, error) => reject(error),
      },
    );
  });
}
