import { Client, ProtocolError, StreamableHTTPClientTransport, type Tool } from '@modelcontextprotocol/client';
import { type AddressRule, guardedFetch, mcpFingerprint, ResponseTooLarge, tuningOf } from '@reach/catalog';
import { AsyncLocalStorage } from 'node:async_hooks';
import { type Answer, type BackendRequest, type Exchange, Misconfigured, ok } from '../adapter.ts';
import { headersWith, pathWith, type Proof } from '../auth/proof.rules.ts';
import { readBody } from '../http/response.rules.ts';
import { answerOf, answerToError, forTheWire } from './result.rules.ts';

/** How long the server's list of tools is trusted. */
const LIST_FRESH_MS = 5000;
const SETUP_TIMEOUT_MS = 15_000;

/** The SDK gives its `fetch` no hint of the call that it serves. */
const watched = new AsyncLocalStorage<(url: URL, init: RequestInit) => Promise<Response>>();

/** An HTTP status that ended the work, carried past the SDK. */
export class Refused extends Error {
  constructor(readonly answer: Answer) {
    super(`the server answered HTTP ${answer.status}`);
  }
}

/** The session is sound, and the tool is not what was imported. */
export class Drifted extends Misconfigured {}

async function refusalIn(response: Response): Promise<Refused> {
  const { body } = readBody(Buffer.from(await response.arrayBuffer()));
  return new Refused({ status: response.status, headers: Object.fromEntries(response.headers), body });
}

/** One caller's connection to an upstream server. Callers share none, because a server may keep state in it. */
export class McpSession {
  private readonly client = new Client({ name: 'agent-reach', version: '1' }, { versionNegotiation: { mode: 'auto' } });
  private readonly transport: StreamableHTTPClientTransport;
  private readonly url: URL;
  private connected?: Promise<void>;
  private listed?: { at: number; tools: Promise<Tool[]> };
  /** Why the last request failed, which the SDK doesn't always pass on. */
  private failure?: unknown;

  constructor(
    endpoint: string,
    private readonly addresses: AddressRule,
    /** The latest that this caller was given. */
    public proof: Proof,
  ) {
    this.url = new URL(endpoint);
    this.transport = new StreamableHTTPClientTransport(this.url, {
      fetch: (url, init) => this.fetch(new URL(url), init ?? {}),
    });
  }

  get hasState(): boolean {
    return this.transport.sessionId !== undefined;
  }

  /** The upstream tool, if it still is what the manifest pinned. */
  async pinnedTool({ tool }: BackendRequest): Promise<Tool> {
    if (!this.listed || Date.now() - this.listed.at > LIST_FRESH_MS)
      this.listed = { at: Date.now(), tools: this.list() };
    const { mcp } = tool.manifest;
    const upstream = (await this.listed.tools).find(({ name }) => name === mcp?.tool);
    if (upstream && mcpFingerprint(upstream) === mcp?.fingerprint) return upstream;
    const change = upstream ? 'has changed the schema of' : 'no longer offers';
    throw new Drifted(`The upstream server ${change} ${tool.name}. An operator must review it with reach import mcp.`);
  }

  async call(
    upstream: Tool,
    { tool, arguments: args, idempotencyKey }: BackendRequest,
    exchange: Exchange,
  ): Promise<Answer> {
    const stop = new AbortController();
    exchange.onAbandon(() => stop.abort(new Error('abandoned')));
    const maxBytes = tuningOf(tool).max_response_bytes;
    const send = guardedFetch(this.addresses, { maxBytes, onSending: () => exchange.sending() });
    const chunks: Uint8Array[] = [];
    let posts = 0;

    const watch = async (url: URL, init: RequestInit) => {
      if (init.method === 'POST' && posts++ && tool.isWrite) throw new Error('a write is sent only once');
      const response = await send(url, { ...init, signal: AbortSignal.any([stop.signal, init.signal ?? stop.signal]) });
      if (response.status >= 400) throw await refusalIn(response);
      if (!response.body) return response;
      const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>({
        transform(chunk, controller) {
          chunks.push(chunk);
          controller.enqueue(chunk);
        },
      });
      // The SDK would wait out its timeout on a stream that broke.
      response.body.pipeTo(writable).catch((error: unknown) => stop.abort(error));
      return new Response(readable, response);
    };
    try {
      const { traceparent } = exchange;
      const params = {
        name: upstream.name,
        arguments: forTheWire(args) as Record<string, unknown>,
        _meta: { traceparent },
      };
      const result = await watched.run(watch, () =>
        this.client.callTool(params, {
          signal: stop.signal,
          headers: { traceparent, ...(idempotencyKey && { 'idempotency-key': idempotencyKey }) },
          // The output is held to the manifest's schema, like any other.
          toolDefinition: { ...upstream, outputSchema: undefined },
        }),
      );
      return answerOf(result, Buffer.concat(chunks).toString());
    } catch (thrown) {
      const error: unknown = stop.signal.reason ?? thrown;
      if (error instanceof ResponseTooLarge) return { ...ok(null), unusable: error.message };
      if (error instanceof ProtocolError) return answerToError(error.code, error.message);
      throw error;
    }
  }

  async close(): Promise<void> {
    await this.transport.terminateSession().catch(() => {});
    await this.client.close().catch(() => {});
  }

  private async list(): Promise<Tool[]> {
    const options = { timeout: SETUP_TIMEOUT_MS };
    try {
      await (this.connected ??= this.client.connect(this.transport, options));
      return (await this.client.listTools(undefined, { ...options, cacheMode: 'bypass' })).tools;
    } catch (error) {
      throw this.failure ?? error;
    }
  }

  private async fetch(url: URL, init: RequestInit): Promise<Response> {
    const given = new Headers(init.headers);
    // Nothing here listens to what a server says unasked, so no stream is held open for it.
    if (init.method === 'GET' && !given.has('last-event-id')) return new Response(null, { status: 405 });
    if (url.origin !== this.url.origin) throw new Misconfigured('The upstream server redirects to another origin.');
    const target = new URL(url.origin + pathWith(url.pathname + url.search, this.proof));
    const proven = { ...init, headers: headersWith(Object.fromEntries(given), this.proof) };
    const watch = watched.getStore();
    if (watch) return watch(target, proven);
    try {
      const response = await guardedFetch(this.addresses)(target, {
        ...proven,
        signal: AbortSignal.timeout(SETUP_TIMEOUT_MS),
      });
      this.failure = response.status >= 400 ? await refusalIn(response.clone()) : undefined;
      return response;
    } catch (error) {
      throw (this.failure = error);
    }
  }
}
