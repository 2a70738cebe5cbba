import { MIB } from '@reach/contracts';
import { oncePer } from '@reach/runtime';
import type { Dispatcher } from 'undici';
import type { AddressRule } from '../address.rules.ts';
import { guardedPool } from './guarded-pool.client.ts';

export class ResponseTooLarge extends Error {
  constructor(maxBytes: number) {
    super(`too large: over the limit of ${maxBytes} bytes`);
  }
}

export interface FetchGuards {
  /** Counted after decompression. Reading a longer body throws ResponseTooLarge. */
  maxBytes?: number;
  /** Called once a connection stands, just before the request is written. If it throws, nothing is. */
  onSending?: () => void;
}

const loadUndici = async () => (await import('undici')).default;

const agentOf = oncePer(async (rule: AddressRule) => {
  const undici = await loadUndici();
  return new undici.Agent({ factory: (origin) => guardedPool(undici, new URL(origin), rule) });
});

function limitedTo(maxBytes: number): TransformStream<Uint8Array, Uint8Array> {
  let bytes = 0;
  return new TransformStream({
    transform(chunk, controller) {
      if ((bytes += chunk.length) > maxBytes) throw new ResponseTooLarge(maxBytes);
      controller.enqueue(chunk);
    },
  });
}

const announcing =
  (onSending: () => void): Dispatcher.DispatcherComposeInterceptor =>
  (dispatch) =>
  (options, handler) => {
    const start = handler.onRequestStart?.bind(handler);
    handler.onRequestStart = (controller, context) => {
      onSending();
      start?.(controller, context);
    };
    return dispatch(options, handler);
  };

/**
 * A `fetch` for URLs that a tenant gave. It follows no redirect, and has no timeout but the caller's signal.
 * It rejects with the cause itself, such as AddressRefused, where `fetch` says only that it failed.
 */
export function guardedFetch(rule: AddressRule, { maxBytes = 16 * MIB, onSending }: FetchGuards = {}): typeof fetch {
  return async (input, init) => {
    const [{ fetch: fetchWith }, agent] = await Promise.all([loadUndici(), agentOf(rule)]);
    // Node's own Request and Response are not those of the undici package.
    const request = new Request(input, init);
    const { body, status, statusText, headers } = await fetchWith(request.url, {
      method: request.method,
      headers: [...request.headers],
      body: request.body && (await request.arrayBuffer()),
      signal: init?.signal ?? request.signal,
      redirect: 'manual',
      dispatcher: onSending ? agent.compose(announcing(onSending)) : agent,
    }).catch((error: Error) => {
      throw error.cause instanceof Error ? error.cause : error;
    });
    return new Response(body?.pipeThrough(limitedTo(maxBytes)), { status, statusText, headers: [...headers] });
  };
}
