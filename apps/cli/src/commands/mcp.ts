import { isObject, type Json, type JsonObject, MINUTE_MS, parseJson, stringifyJson } from '@reach/contracts';
import { EventSourceParserStream } from 'eventsource-parser/stream';
import { LRUCache } from 'lru-cache';
import { createInterface } from 'node:readline';
import { GatewayClient } from '../gateway.client.ts';
import type { ConnectionOptions } from '../options.ts';

export interface BridgeOptions extends ConnectionOptions {
  session?: string;
}

type Gateways = LRUCache<BridgeOptions, GatewayClient>;

/** Well within the life of a token that is signed here. */
const RENEW_MS = 10 * MINUTE_MS;
const PARSE_ERROR = -32_700;
const INTERNAL_ERROR = -32_603;

const field = (value: Json | undefined, name: string): Json | undefined => (isObject(value) ? value[name] : undefined);

const write = (message: Json) => process.stdout.write(`${stringifyJson(message)}\n`);
const fail = (id: Json, code: number, message: string) => write({ jsonrpc: '2.0', id, error: { code, message } });

/** The 2026 revision wants parts of a request repeated in headers. */
function headersFor({ method, params }: JsonObject): Record<string, string> {
  const version = field(field(params, '_meta'), 'io.modelcontextprotocol/protocolVersion');
  if (typeof version !== 'string' || typeof method !== 'string') return {};
  const name = field(params, 'name');
  return {
    'mcp-protocol-version': version,
    'mcp-method': method,
    ...(typeof name === 'string' && { 'mcp-name': `=?base64?${Buffer.from(name).toString('base64')}?=` }),
  };
}

async function* messagesIn(response: Response, gateway: GatewayClient): AsyncGenerator<Json> {
  if (response.status === 202) return;
  const type = response.headers.get('content-type') ?? '';
  if (response.body && type.startsWith('text/event-stream')) {
    const events = response.body.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream());
    for await (const { data } of events) if (data) yield parseJson(data);
  } else {
    yield await gateway.read(response);
  }
}

async function relay(line: string, options: BridgeOptions, gateways: Gateways): Promise<void> {
  let message: Json;
  try {
    message = parseJson(line);
  } catch (error) {
    return void fail(null, PARSE_ERROR, `The message is ${(error as Error).message}`);
  }
  const id = field(message, 'method') === undefined ? undefined : field(message, 'id');
  try {
    const gateway = await gateways.forceFetch(options);
    const response = await gateway.open('POST', '/mcp', message, {
      accept: 'application/json, text/event-stream',
      ...(options.session && { 'reach-session': options.session }),
      ...(isObject(message) && headersFor(message)),
    });
    let isAnswered = id === undefined;
    for await (const answer of messagesIn(response, gateway)) {
      // A refusal by the transport names no request, and on a shared pipe it has to.
      const isAnswer = isObject(answer) && answer.method === undefined && id !== undefined;
      write(isAnswer ? { ...answer, id } : answer);
      isAnswered ||= isAnswer;
    }
    if (!isAnswered) throw new Error('The gateway closed the connection without an answer.');
  } catch (error) {
    // `reach dev` may come back at another port.
    gateways.clear();
    console.error(`reach: ${(error as Error).message}`);
    if (id !== undefined) fail(id, INTERNAL_ERROR, (error as Error).message);
  }
}

/** Passes messages between a client's pipes and /mcp. The SDK's own transports would round long integers. */
export async function bridge(options: BridgeOptions): Promise<void> {
  const gateways: Gateways = new LRUCache({
    max: 1,
    ignoreFetchAbort: true,
    ttl: RENEW_MS,
    fetchMethod: (given) => GatewayClient.connect(given),
  });
  await gateways.forceFetch(options);
  for await (const line of createInterface({ input: process.stdin, crlfDelay: Infinity })) {
    if (line.trim()) void relay(line, options, gateways);
  }
}
