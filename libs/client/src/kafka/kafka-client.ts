import { produceBatcher } from '@reach/bus/produce-batcher';
import {
  type Answer,
  digest,
  idConflict,
  isPending,
  MAX_REQUEST_BYTES,
  MINUTE_MS,
  stringifyJson,
  tooLarge,
  Topics,
} from '@reach/contracts';
import { decodeJwt } from 'jose';
import type { Consumer, Kafka, KafkaConfig, Message, Producer } from 'kafkajs';
import { BaseClient } from '../base-client.ts';
import { type AnyTools, type OutgoingRequest, RequestError, type Token, tokenFrom, type ToolTypes } from '../types.ts';
import { type PublishedEvent, recentEvents, type SeenEvents } from './events.ts';
import { Mailbox } from './mailbox.ts';
import { type Reading, startReading } from './reader.client.ts';

export interface KafkaOptions extends Pick<KafkaConfig, 'brokers' | 'ssl' | 'sasl' | 'clientId' | 'logLevel'> {
  tenant: string;
  /** Not needed to subscribe. */
  token?: Token;
  /** Needed only with an issuer's token that has no `agent` claim. */
  agent?: string;
  topicPrefix?: string;
  /** `own` for an agent that has `results: own`. */
  results?: 'shared' | 'own';
  /** Turn it off if the broker doesn't let you read them. A request that isn't taken then ends in `no_answer`. */
  deadLetters?: boolean;
  /** The consumer group that waits for results is named this and a random suffix. */
  groupPrefix?: string;
  /** How long a request may go without any answer. Six minutes by default, which outlasts the default deadline. */
  answerWithinMs?: number;
}

export interface SubscribeOptions {
  group: string;
  /** Where a new group begins. `beginning` by default. */
  from?: Reading['from'];
  /** By default the last 100,000, in memory. */
  seen?: SeenEvents;
  /** Told if reading stops for good, say for want of permission. By default the error is thrown. */
  onCrash?: (error: Error) => void;
}

function rethrow(error: Error): void {
  queueMicrotask(() => {
    throw error;
  });
}

/** The client over Kafka, for one agent. Make it with `connectKafka`. */
export class KafkaClient<Tools extends ToolTypes<Tools> = AnyTools> extends BaseClient<Tools> {
  private readonly topics: Topics;
  private readonly consumers = new Set<Consumer>();
  /** By request id. The same request may be awaited more than once. */
  private readonly awaited = new Map<string, { content: string; mailboxes: Set<Mailbox<PublishedEvent>> }>();
  private readonly outgoing = produceBatcher<Message & { value: string }>(async (messages) => {
    await this.producer.send({ topic: this.topics.requests(this.options.tenant), messages });
  });
  private readonly sends = new Set<Promise<unknown>>();
  private listening?: Promise<unknown>;
  private failure?: Error;

  constructor(
    private readonly kafka: Kafka,
    private readonly producer: Producer,
    private readonly options: KafkaOptions,
  ) {
    super();
    this.topics = new Topics(options.topicPrefix);
  }

  /** Hands over the results topic's events and the dead letters, each once. One whose handler throws comes again. */
  async subscribe(
    { group, from = 'beginning', seen = recentEvents(), onCrash = rethrow }: SubscribeOptions,
    handler: (event: PublishedEvent) => void | Promise<void>,
  ): Promise<{ close(): Promise<void> }> {
    const handle = async (event: PublishedEvent) => {
      if (await seen.has(event.id)) return;
      await handler(event);
      await seen.add(event.id);
    };
    const consumer = await this.read({ group, from, handle, onCrash });
    return { close: () => consumer.disconnect() };
  }

  /** Sends the requests that are queued, which then go on. The promise of every open call rejects. */
  async close(): Promise<void> {
    this.fail(new Error('The client was closed.'));
    await Promise.allSettled([this.listening, ...this.sends]);
    await Promise.all([this.producer, ...this.consumers].map((client) => client.disconnect()));
  }

  protected async *exchange(request: OutgoingRequest, signal?: AbortSignal): AsyncGenerator<Answer> {
    const { id } = request;
    const { token, agent, user } = await this.identity();
    if (!this.failure) await this.listen();
    if (this.failure) throw this.failure;
    // Results carry only the id, so the first request's would pass for the second's.
    const content = digest(user, { ...request.data, deadline: undefined });
    signal?.throwIfAborted();
    const awaited = this.awaited.getOrInsertComputed(id, () => ({ content, mailboxes: new Set() }));
    if (awaited.content !== content) throw new RequestError('conflict', idConflict(id).message, id);

    const mailbox = new Mailbox<PublishedEvent>();
    const giveUp = () => mailbox.fail(new Error('Nothing was heard of the request in time.'));
    const timer = setTimeout(giveUp, this.options.answerWithinMs ?? 6 * MINUTE_MS);
    signal?.addEventListener('abort', giveUp);
    awaited.mailboxes.add(mailbox);
    try {
      // Not awaited, so that the signal and the time limit hold while the broker is away.
      const sending = this.send(request, token)
        .catch((error: Error) => mailbox.fail(error))
        .finally(() => this.sends.delete(sending));
      this.sends.add(sending);
      for (;;) {
        const event = await mailbox.take();
        if ((event.data.agent ?? agent) !== agent || event.type === 'reach.resolution') continue;
        if (event.type === 'reach.dead_letter') throw new RequestError(event.data.reason, event.data.message, id);
        clearTimeout(timer);
        yield event.data;
        if (!isPending(event.data)) return;
      }
    } catch (cause) {
      signal?.throwIfAborted();
      if (cause instanceof RequestError) throw cause;
      throw new RequestError('no_answer', (cause as Error).message, id, { cause });
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', giveUp);
      awaited.mailboxes.delete(mailbox);
      if (!awaited.mailboxes.size) this.awaited.delete(id);
    }
  }

  private hear(event: PublishedEvent): void {
    for (const mailbox of this.awaited.get(event.data.request_id ?? '')?.mailboxes ?? []) mailbox.put(event);
  }

  /** No more events will come. */
  private fail(error: Error): void {
    this.failure = error;
    for (const { mailboxes } of this.awaited.values()) for (const mailbox of mailboxes) mailbox.fail(error);
  }

  private async send({ id, type, data }: OutgoingRequest, token: string): Promise<void> {
    const { clientId: source = 'agent-reach/client' } = this.options;
    const value = stringifyJson({ specversion: '1.0', id, source, type: `reach.${type}`, data });
    const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/cloudevents+json' };
    if (Buffer.byteLength(value) > MAX_REQUEST_BYTES) throw new RequestError('too_large', tooLarge().message, id);
    // A key that is no text would fail the other calls of its batch.
    await this.outgoing.add({ key: `${data.session ?? id}`, value, headers });
  }

  private listen(): Promise<unknown> {
    return (this.listening ??= this.read({
      group: `${this.options.groupPrefix ?? 'reach-client'}-${crypto.randomUUID()}`,
      from: 'now',
      handle: (event) => this.hear(event),
      onCrash: (error) => this.fail(error),
    }).catch((error: unknown) => {
      this.listening = undefined;
      throw error;
    }));
  }

  private async read(reading: Omit<Reading, 'topics'>): Promise<Consumer> {
    const { tenant, results, deadLetters = true } = this.options;
    const own = results === 'own' ? (this.options.agent ?? (await this.identity()).agent) : undefined;
    const topics = [this.topics.results(tenant, own), ...(deadLetters ? [this.topics.deadLetters(tenant)] : [])];
    const consumer = await startReading(this.kafka, { ...reading, topics });
    this.consumers.add(consumer);
    return consumer;
  }

  private async identity(): Promise<{ token: string; agent: string; user?: string }> {
    const token = await tokenFrom(this.options.token);
    const claims = decodeJwt<{ agent?: string }>(token);
    const agent = this.options.agent ?? claims.agent;
    if (!agent) throw new RequestError('invalid_token', 'The token names no agent. Give connectKafka the `agent`.');
    return { token, agent, user: claims.sub };
  }
}
