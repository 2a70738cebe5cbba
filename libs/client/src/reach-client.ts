import { type Answer, isPending, parseStored, type Result, type ToolFormat, type ToolsQuery } from '@reach/contracts';
import type { ToolSet } from 'ai';
import { aiTools, type ToolDefinition } from './ai-tools.ts';
import { BaseClient, settle } from './base-client.ts';
import { Gateway, type GatewayOptions } from './gateway.client.ts';
import type { AnyTools, OutgoingRequest, RequestEvent, ToolTypes, TurnOptions, WaitOptions } from './types.ts';

/** The client over HTTP. It holds no connection of its own, so there is nothing to close. */
export class ReachClient<Tools extends ToolTypes<Tools> = AnyTools> extends BaseClient<Tools> {
  private readonly gateway: Gateway;

  constructor(options: GatewayOptions) {
    super();
    this.gateway = new Gateway(options);
  }

  /** Waits for the result of an earlier request, however that was sent. */
  result(requestId: string, options: WaitOptions = {}): Promise<Result> {
    return settle(this.answers(requestId, options.signal), options) as Promise<Result>;
  }

  /** A request's events, each once. After an `unknown` result it waits for the resolution. */
  async *watch(requestId: string, { signal }: Pick<WaitOptions, 'signal'> = {}): AsyncGenerator<RequestEvent> {
    const path = `/v1/requests/${encodeURIComponent(requestId)}/events?until=resolution`;
    for await (const { event: name, data } of this.gateway.events(path, { requestId, signal })) {
      const event = { type: `reach.${name}`, data: parseStored(data) } as RequestEvent;
      yield event;
      if (name !== 'progress' && event.data.status !== 'unknown') return;
    }
  }

  /** What to pass as `tools` to that provider's API. */
  async tools<Definition = object>(
    format: ToolFormat,
    options: Partial<Omit<ToolsQuery, 'format'>> = {},
  ): Promise<Definition[]> {
    const given = Object.entries({ format, ...options }).filter(([, value]) => value !== undefined);
    const query = new URLSearchParams(given.map(([name, value]): [string, string] => [name, `${value}`]));
    return (await this.gateway.json<{ tools: Definition[] }>(`/v1/tools?${query.toString()}`)).tools;
  }

  /** What to pass as `tools` to the AI SDK. */
  async aiTools({ compact, ...options }: TurnOptions & { compact?: boolean } = {}): Promise<ToolSet> {
    return aiTools(this, await this.tools<ToolDefinition>('mcp', { compact }), options);
  }

  protected async *exchange({ id, type, data }: OutgoingRequest, signal?: AbortSignal): AsyncGenerator<Answer> {
    const answer = await this.gateway.json<Answer>(`/v1/${type}s`, { body: { id, ...data }, requestId: id, signal });
    yield answer;
    if (isPending(answer)) yield* this.answers(id, signal);
  }

  private async *answers(requestId: string, signal?: AbortSignal): AsyncGenerator<Answer> {
    for await (const event of this.watch(requestId, { signal })) {
      if (event.type !== 'reach.resolution') yield event.data;
    }
  }
}
