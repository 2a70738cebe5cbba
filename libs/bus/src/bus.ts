import {
  type DeadLetter,
  encodeEvent,
  type InternalEvent,
  internalEvent,
  isoTime,
  KIB,
  MIB,
  parseStored,
  Problem,
  type Question,
  type ServiceName,
  SERVICES,
  stringifyJson,
  type Topics,
} from '@reach/contracts';
import { Interrupted, type Lifecycle } from '@reach/runtime';
import { log, metrics, Trace } from '@reach/telemetry';
import type { IncomingRecord } from './broker.ts';
import type { KafkaBroker } from './kafka/kafka-broker.ts';
import { type Asking, OpenQuestions, type Reply, within } from './open-questions.ts';
import type { Seal } from './seal.ts';
import { BusTransport } from './transport.ts';

/** A record from a tenant's request topic. Nothing in it has been checked. */
export const RequestRecord = internalEvent<IncomingRecord>('router', 'request-record');

// All tenants wait while a fetch is decoded, so a backlog comes in small pieces.
const REQUESTS = { concurrency: 8192, fetchBytes: 128 * KIB };
// Inboxes are shared by tenants, and what enters them is paced, so they should never be the limit.
const INBOX = { concurrency: 32_768, fetchBytes: 2 * MIB };
const ANSWER_WITHIN_MS = 10_000;
const CLOCK_SKEW_MS = 2000;
const PAYLOAD_BYTES_KEPT = 64 * KIB;
const JWT = /eyJ[\w-]+\.[\w-]+(\.[\w-]*)?/g;

const CLOUD_EVENT = 'application/cloudevents+json; charset=UTF-8';

export interface BusOptions {
  topics: Topics;
  services: ServiceName[];
  seal: Seal;
  lifecycle: Lifecycle;
  /** Without one, every service is in this process and there are no topics. */
  broker?: KafkaBroker;
}

/** How many more of a tenant's requests may begin now, given how many are in hand. Nothing, for no limit. */
type Allowance = (tenant: string, inHand: number) => number | undefined;

interface Envelope {
  pattern: string;
  data: unknown;
  asking?: Asking;
}

export class Bus {
  readonly transport = new BusTransport(() => this.start());
  readonly topics: Topics;
  private readonly questions = new OpenQuestions();
  private started = false;
  private requestTopics = new Map<string, string>();

  constructor(private readonly options: BusOptions) {
    this.topics = options.topics;
  }

  /** False in `reach dev`, where this process is the whole installation. */
  get hasBroker(): boolean {
    return this.options.broker !== undefined;
  }

  isLocal(service: ServiceName): boolean {
    return this.options.services.includes(service);
  }

  /** Resolves once the event is durable, or has been handled in this process. Events with one key share a partition. */
  send<Data>(event: InternalEvent<Data>, data: Data, trace: Trace, key?: string): Promise<void> {
    const { pattern, service } = event;
    if (this.isLocal(service)) return trace.child(pattern).around((hop) => this.transport.dispatch(pattern, data, hop));
    return this.produceSealed(this.topics.inbox(service), key, { pattern, data }, trace);
  }

  /** Resolves with the handler's answer. Throws the handler's Problem, or NoAnswer. */
  ask<Data, Answer>(
    question: Question<Data, Answer>,
    data: Data,
    trace: Trace,
    timeoutMs = ANSWER_WITHIN_MS,
  ): Promise<Answer> {
    const { pattern, service } = question;
    return trace.child(pattern).around((hop) => {
      if (this.isLocal(service)) return within(timeoutMs, service, this.transport.dispatch<Answer>(pattern, data, hop));
      return this.questions.ask(service, timeoutMs, (asking) =>
        this.produceSealed(this.topics.inbox(service), undefined, { pattern, data, asking }, hop),
      ) as Promise<Answer>;
    });
  }

  /** Publishes a CloudEvent on a tenant's topic. */
  publish(topic: string, key: string | undefined, event: string, trace: Trace): Promise<void> {
    return this.produce(topic, key, event, { 'content-type': CLOUD_EVENT }, trace);
  }

  /** Stores what can't be served, so that its offset may be committed. A record's headers are left behind. */
  deadLetter(topic: string, letter: DeadLetter, trace: Trace, source?: IncomingRecord): Promise<void> {
    const record = source && { topic: source.topic, partition: source.partition, offset: source.offset };
    const payload = source?.value.toString('utf8', 0, PAYLOAD_BYTES_KEPT).replaceAll(JWT, '[token]');
    const data: DeadLetter = { ...letter, trace_id: trace.id, record, payload };
    log.warn({ topic, reason: letter.reason, request_id: letter.request_id, trace_id: trace.id }, 'dead letter');
    trace.fail(letter.reason);
    metrics.deadLetters.record({ topic, reason: letter.reason });
    const event = encodeEvent('reach.dead_letter', stringifyJson(record ?? data), data, isoTime(Date.now()));
    return this.publish(topic, letter.request_id, event, trace);
  }

  /**
   * Creates these tenants' topics, and hands their requests to the handler of RequestRecord.
   * Resolves with false if some tenant was left out, because its topics are missing and may not be created.
   */
  async serveTenants(wanted: string[], moreTopics: string[], allowance: Allowance): Promise<boolean> {
    const { broker } = this.options;
    const { topics } = this;
    const [, ...hasTopics] = await Promise.all([
      broker?.hasTopics(moreTopics),
      ...wanted.map(async (tenant) => broker?.hasTopics(topics.ofTenant(tenant))),
    ]);
    const tenants = wanted.filter((_, index) => hasTopics[index] !== false);
    // Tenants that have left stay in the map, for their records that are still in hand.
    for (const tenant of tenants) this.requestTopics.set(topics.requests(tenant), tenant);
    await broker?.consume(
      tenants.map((tenant) => topics.requests(tenant)),
      {
        group: topics.consumerGroup('requests'),
        ...REQUESTS,
        allowance: (topic, inHand) => allowance(this.tenantOf({ topic }), inHand),
        handle: (record) =>
          this.process(record, topics.deadLetters(this.tenantOf(record)), (trace) =>
            this.transport.dispatch(RequestRecord.pattern, record, trace),
          ),
      },
    );
    return tenants.length === wanted.length;
  }

  /** How many of the tenant's request records are unfinished. Undefined without a broker. */
  async requestLag(tenant: string): Promise<number | undefined> {
    return this.options.broker?.lagOf(this.topics.consumerGroup('requests'), this.topics.requests(tenant));
  }

  tenantOf({ topic }: Pick<IncomingRecord, 'topic'>): string {
    const tenant = this.requestTopics.get(topic);
    if (!tenant) throw new Error(`${topic} is not a request topic`);
    return tenant;
  }

  private async start(): Promise<void> {
    const { broker, services } = this.options;
    if (this.started || !broker) return;
    this.started = true;
    const patterns = [...this.transport.getHandlers().keys()];
    const withInbox = services.filter((service) => patterns.some((pattern) => pattern.startsWith(`${service}.`)));
    const replies = this.topics.replies();
    await broker.ensureTopics([
      this.topics.quarantine(),
      replies,
      ...withInbox.map((service) => this.topics.inbox(service)),
    ]);
    if (services.length < SERVICES.length) {
      await broker.consume([replies], {
        group: this.topics.consumerGroup(`replies-${crypto.randomUUID()}`),
        ...INBOX,
        newOnly: true,
        handle: async (record) => this.hearReply(record),
      });
    }
    await Promise.all(
      withInbox.map((service) =>
        broker.consume([this.topics.inbox(service)], {
          group: this.topics.consumerGroup(service),
          ...INBOX,
          handle: (record) => this.process(record, this.topics.quarantine(), (trace) => this.unseal(record, trace)),
        }),
      ),
    );
  }

  private unseal(record: IncomingRecord, trace: Trace): Promise<void> {
    if (!this.isSealed(record)) {
      const message = 'The event was not sealed by this installation.';
      return this.deadLetter(this.topics.quarantine(), { reason: 'forbidden', message }, trace, record);
    }
    const { pattern, data, asking } = parseStored<Envelope>(record.value.toString());
    trace.set({ 'reach.event': pattern });
    return asking ? this.answer(pattern, data, asking, trace) : this.transport.dispatch(pattern, data, trace);
  }

  private async answer(pattern: string, data: unknown, { id, until }: Asking, trace: Trace): Promise<void> {
    if (Date.now() > until + CLOCK_SKEW_MS) return;
    let reply: Reply;
    try {
      reply = { answer: await this.transport.dispatch<unknown>(pattern, data, trace) };
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      reply = { problem: { reason: error.reason, message: error.message } };
    }
    await this.produceSealed(this.topics.replies(), undefined, { id, ...reply }, trace, { question: id });
  }

  /** Every process reads all replies, so the header spares it those of the others. */
  private hearReply(record: IncomingRecord): void {
    if (!this.questions.listenerFor(record.header('question')) || !this.isSealed(record)) return;
    const reply = parseStored<Reply & { id: string }>(record.value.toString());
    this.questions.listenerFor(reply.id)?.(reply);
  }

  private isSealed(record: IncomingRecord): boolean {
    return this.options.seal.matches(record.topic, record.value, record.header('seal'));
  }

  private async produceSealed(
    topic: string,
    key: string | undefined,
    content: object,
    trace: Trace,
    headers = {},
  ): Promise<void> {
    const value = Buffer.from(stringifyJson(content));
    return this.produce(topic, key, value, { ...headers, seal: this.options.seal.of(topic, value) }, trace);
  }

  /** An outage is waited out. Any other failure would repeat on redelivery, so the record is set aside. */
  private process(record: IncomingRecord, deadLetters: string, work: (trace: Trace) => Promise<void>): Promise<void> {
    const parent = record.header('traceparent') ?? record.header('ce_traceparent');
    return Trace.start(`process ${record.topic}`, parent, 'consumer')
      .set(messagingAttributes('process', record.topic))
      .set({
        'messaging.destination.partition.id': `${record.partition}`,
        'messaging.kafka.offset': Number(record.offset),
      })
      .around(async (trace) => {
        if (record.unreadable)
          return this.deadLetter(deadLetters, { reason: 'too_large', message: record.unreadable }, trace, record);
        try {
          await this.options.lifecycle.persist(() => work(trace));
        } catch (err) {
          if (err instanceof Interrupted) throw err;
          log.error({ err, topic: record.topic, offset: record.offset, trace_id: trace.id }, 'a handler failed');
          const message = 'The record could not be handled. The log has the cause, under this trace id.';
          await this.deadLetter(deadLetters, { reason: 'internal_error', message }, trace, record);
        }
      });
  }

  private produce(
    topic: string,
    key: string | undefined,
    value: string | Buffer,
    headers: Record<string, string>,
    trace: Trace,
  ): Promise<void> {
    const { broker, lifecycle } = this.options;
    if (!broker) return Promise.resolve();
    return trace
      .child(`send ${topic}`, 'producer')
      .set(messagingAttributes('send', topic))
      .around(({ traceparent }) => {
        const record = { topic, key, value, headers: { traceparent, ...headers } };
        return lifecycle.persist(() => broker.produce(record));
      });
  }
}

const messagingAttributes = (operation: string, topic: string) => ({
  'messaging.system': 'kafka',
  'messaging.operation.name': operation,
  'messaging.operation.type': operation,
  'messaging.destination.name': topic,
});
