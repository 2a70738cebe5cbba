import { MINUTE_MS, parseStored, stringifyJson } from '@reach/contracts';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type ConnectionOptions, DEFAULT_DATA, DEFAULT_PORT } from './options.ts';

/** Where a running `reach dev` leaves its address. */
export const urlFileIn = (dataFolder: string): string => join(dataFolder, 'url');

export class GatewayClient {
  constructor(
    private readonly url: string,
    private readonly token: string,
  ) {}

  /** With the given token, or else with one signed for the identity in the options. */
  static async connect(options: ConnectionOptions): Promise<GatewayClient> {
    const token = options.token ?? (await (await import('./sign-token.ts')).signToken(options, 60 * MINUTE_MS));
    const url =
      options.url ??
      (await readFile(urlFileIn(options.data ?? DEFAULT_DATA), 'utf8').catch(() => `http://127.0.0.1:${DEFAULT_PORT}`));
    return new GatewayClient(url.replace(/\/$/, ''), token);
  }

  static asOperator(options: ConnectionOptions): Promise<GatewayClient> {
    return GatewayClient.connect({ ...options, operator: true, agent: undefined });
  }

  /** Throws the detail of a problem. */
  async send<T>(method: string, path: string, body?: unknown, headers: Record<string, string> = {}): Promise<T> {
    return this.read(await this.open(method, path, body, headers));
  }

  open(method: string, path: string, body?: unknown, headers: Record<string, string> = {}): Promise<Response> {
    return fetch(this.url + path, {
      method,
      headers: {
        ...headers,
        authorization: `Bearer ${this.token}`,
        ...(body !== undefined && { 'content-type': 'application/json' }),
      },
      body: body === undefined ? undefined : stringifyJson(body),
    }).catch((error: Error) => {
      throw new Error(
        `No answer from ${this.url} (${(error.cause as Error | undefined)?.message ?? error.message}). Is it running? --url names another gateway.`,
      );
    });
  }

  /** MCP's own refusals aren't problems, and are returned. */
  async read<T>(response: Response): Promise<T> {
    const text = await response.text();
    if (!response.headers.get('content-type')?.includes('json'))
      throw new Error(`${this.url} answered HTTP ${response.status}, and not as a gateway does.`);
    if (response.headers.get('content-type')?.includes('problem'))
      throw new Error(parseStored<{ detail: string }>(text).detail);
    return parseStored(text);
  }
}
