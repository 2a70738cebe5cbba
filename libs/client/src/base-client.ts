import {
  type Answer,
  isPending,
  type Progress,
  type Provider,
  requestIdOf,
  type Result,
  toolCallsIn,
  toolMessages,
} from '@reach/contracts';
import { setTimeout as delay } from 'node:timers/promises';
import { retryInMs } from './retry.rules.ts';
import type {
  AskOptions,
  CallOptions,
  OutgoingRequest,
  ResultOf,
  ToolTypes,
  TurnOptions,
  WaitOptions,
} from './types.ts';

const DEFAULT_RETRIES = 2;

/** The first answer that is a result, or else says that a person is asked, if that is enough. */
export async function settle(
  answers: AsyncIterable<Answer>,
  { onProgress }: WaitOptions,
  waitForApproval = true,
): Promise<Answer> {
  let last: Progress | undefined;
  for await (const answer of answers) {
    if (!isPending(answer)) return answer;
    if (answer.status !== last?.status || answer.approval_id !== last.approval_id) onProgress?.(answer);
    if (answer.status === 'awaiting_approval' && !waitForApproval) return answer;
    last = answer;
  }
  throw new Error('The answers ended without a result.');
}

/** What is the same over HTTP and over Kafka. A result of any status is returned; only its absence throws. */
export abstract class BaseClient<Tools extends ToolTypes<Tools>> {
  /** Sends the request, as often as it takes and always under its id, and yields how it stands until it has ended. */
  protected abstract exchange(request: OutgoingRequest, signal?: AbortSignal): AsyncIterable<Answer>;

  /** Waits for the result, through an approval too. */
  call<Name extends keyof Tools & string>(
    tool: Name,
    args: Tools[Name]['input'],
    options: CallOptions = {},
  ): Promise<ResultOf<Tools[Name]['output']>> {
    return this.run(tool, args, options);
  }

  /** Like `call`, but returns the progress as soon as the call awaits approval. */
  submit<Name extends keyof Tools & string>(
    tool: Name,
    args: Tools[Name]['input'],
    options: CallOptions = {},
  ): Promise<ResultOf<Tools[Name]['output']> | Progress> {
    return this.run(tool, args, options, false);
  }

  /** Has Agent-Reach choose the tools for a request in plain words. */
  ask(text: string, options: AskOptions = {}): Promise<Result> {
    const { id = crypto.randomUUID(), session, deadline, signal } = options;
    const data = { text, session, deadline: deadline?.toISOString() };
    return settle(this.exchange({ id, type: 'ask', data }, signal), options) as Promise<Result>;
  }

  /** Withdraws a request that has not been sent to its backend yet. Resolves with whether it was withdrawn. */
  async cancel(requestId: string): Promise<boolean> {
    const { output } = await this.run<ResultOf<{ cancelled: boolean }>>('reach.cancel', { request_id: requestId }, {});
    return output?.cancelled ?? false;
  }

  /** Makes the calls in a model's message, all at once, and returns the messages that answer them. */
  async runToolCalls<Message = object>(
    provider: Provider,
    message: unknown,
    { id: turn, waitForApproval, ...options }: TurnOptions & { id?: string } = {},
  ): Promise<Message[]> {
    const answered = toolCallsIn(provider, message).map(async (call, index) => {
      const id = turn === undefined ? undefined : requestIdOf(turn, call, index);
      return { call, answer: await this.run<Answer>(call.name, call.arguments, { ...options, id }, waitForApproval) };
    });
    return toolMessages(provider, await Promise.all(answered)) as Message[];
  }

  private async run<Typed>(
    tool: string,
    args: unknown,
    options: CallOptions,
    waitForApproval?: boolean,
  ): Promise<Typed> {
    const { session, idempotencyKey, deadline, signal } = options;
    const data = { tool, arguments: args, session, idempotency_key: idempotencyKey, deadline: deadline?.toISOString() };
    // Whoever looked the caller's own id up later would read "rejected" of a write that a retry had made.
    const retries = options.id === undefined ? (options.retries ?? DEFAULT_RETRIES) : 0;
    for (let failures = 0; ; failures++) {
      const id = options.id ?? crypto.randomUUID();
      const answer = await settle(this.exchange({ id, type: 'call', data }, signal), options, waitForApproval);
      const pauseMs = failures < retries ? retryInMs(answer, failures, Math.random()) : undefined;
      if (pauseMs === undefined) return answer as Typed;
      await delay(pauseMs, undefined, { signal });
    }
  }
}
