import { MINUTE_MS, parseStored, type ProblemDetails, SECOND_MS, stringifyJson } from '@reach/contracts';
import { createParser, type EventSourceMessage } from 'eventsource-parser';
import { setTimeout as delay } from 'node:timers/promises';
import { backoffMs } from './retry.rules.ts';
import { RequestError, type Token, tokenFrom } from './types.ts';

export interface GatewayOptions {
  url: string;
  token: Token;
  /** Needed only with an issuer's token that names no tenant. */
  tenant?: string;
  /** How long to keep trying while the gateway can't be reached. One minute by default. */
  reconnectForMs?: number;
  fetch?: typeof fetch;
}

interface Sending {
  body?: object;
  /** The request that an error is about. */
  requestId?: string;
  signal?: AbortSignal;
}

/** The gateway says something at least every 25 s, so a connection that stays silent for longer is dead. */
const SILENCE_MS = 40 * SECOND_MS;
const TRY_AGAIN_STATUSES = [408, 429, 502, 503, 504];

/** The connection failed, or the gateway is not there for now. */
class Unreachable extends Error {}

const unreachable = (cause: unknown): never => {
  const { message, cause: inner } = cause as Error;
  throw new Unreachable(inner instanceof Error ? inner.message : message, { cause });
};

/** HTTP with retries. All that it is given to send is safe to send again. */
export class Gateway {
  private readonly url: string;

  constructor(private readonly options: GatewayOptions) {
    this.url = new URL(options.url).href.replace(/\/$/, '');
  }

  async json<T>(path: string, sending: Sending = {}): Promise<T> {
    for (const pause = this.pauses(sending); ;) {
      try {
        const response = await this.open(path, sending, AbortSignal.timeout(SILENCE_MS));
        return parseStored(await response.text().catch(unreachable));
      } catch (error) {
        await pause(error);
      }
    }
  }

  /** The stream's events, across any number of connections. It ends only when the gateway says that it is over. */
  async *events(path: string, sending: Sending): AsyncGenerator<EventSourceMessage> {
    const headers: Record<string, string> = { accept: 'text/event-stream' };
    for (let pause = this.pauses(sending); ;) {
      const connection = new AbortController();
      const silence = setTimeout(() => connection.abort(), SILENCE_MS);
      const events: EventSourceMessage[] = [];
      const parser = createParser({ onEvent: (event) => events.push(event) });
      try {
        const { body } = await this.open(path, sending, connection.signal, headers);
        if (!body) return;
        pause = this.pauses(sending);
        const reader = body.pipeThrough(new TextDecoderStream()).getReader();
        for (let chunk; !(chunk = await reader.read().catch(unreachable)).done; silence.refresh()) {
          parser.feed(chunk.value);
          for (const event of events.splice(0)) {
            headers['last-event-id'] = event.id ?? '';
            yield event;
          }
        }
        throw new Unreachable('the stream was closed');
      } catch (error) {
        await pause(error);
      } finally {
        clearTimeout(silence);
        connection.abort();
      }
    }
  }

  /** Gives a function that waits before the next try, or throws if there should be none. */
  private pauses({ requestId, signal }: Sending): (error: unknown) => Promise<void> {
    let failures = 0;
    let giveUpAt: number | undefined;
    return async (error) => {
      signal?.throwIfAborted();
      if (!(error instanceof Unreachable)) throw error;
      giveUpAt ??= Date.now() + (this.options.reconnectForMs ?? MINUTE_MS);
      if (Date.now() >= giveUpAt) {
        throw new RequestError('no_answer', `No answer from ${this.url}: ${error.message}`, requestId, {
          cause: error,
        });
      }
      await delay(backoffMs(failures++, Math.random()), undefined, { signal });
    };
  }

  private async open(path: string, { body, requestId, signal }: Sending, timeout: AbortSignal, more = {}) {
    const { token, tenant, fetch: send = fetch } = this.options;
    const headers = new Headers({
      ...more,
      authorization: `Bearer ${await tokenFrom(token)}`,
      ...(tenant && { 'reach-tenant': tenant }),
      ...(body && { 'content-type': 'application/json' }),
    });
    const response = await send(this.url + path, {
      method: body ? 'POST' : 'GET',
      headers,
      body: body && stringifyJson(body),
      signal: signal ? AbortSignal.any([signal, timeout]) : timeout,
    }).catch(unreachable);
    const { ok, status } = response;
    const type = response.headers.get('content-type') ?? '';
    if (status === 204 || (ok && /^(application\/json|text\/event-stream)/.test(type))) return response;

    const text = await response.text().catch(unreachable);
    const problem = type.startsWith('application/problem+json') ? parseStored<ProblemDetails>(text) : undefined;
    if (TRY_AGAIN_STATUSES.includes(status)) throw new Unreachable(problem?.detail ?? `HTTP ${status}`);
    if (problem) throw new RequestError(problem.reason, problem.detail, requestId);
    throw new RequestError('no_answer', `${this.url} answered HTTP ${status}, and not as a gateway does.`, requestId);
  }
}
