import { type AcceptedRequest, requestKey, type RequestSignal } from '@reach/contracts';
import { Batcher } from '@reach/runtime';
import { log } from '@reach/telemetry';
import type { Redis } from 'ioredis';

type Listener = (message: never) => void;

/** Hints between the parts of one process. Nothing may depend on a signal arriving. */
export class Signals {
  private readonly listeners = new Map<string, Listener[]>();

  /** False while signals from other processes are being lost. */
  get connected(): boolean {
    return true;
  }

  listen<Message>(channel: string, listener: (message: Message) => void): void {
    this.listeners.getOrInsertComputed(channel, () => []).push(listener);
  }

  /** To every process that listens, this one included. */
  broadcast(channel: string, message: unknown): void {
    this.deliver(channel, message);
  }

  /** Tells those who wait for a request to look again. The result itself never leaves the process this way. */
  wake(request: AcceptedRequest, settled?: RequestSignal['settled']): void {
    const key = requestKey(request);
    for (const channel of request.origin.watchers) {
      if (this.listeners.has(channel)) this.deliver(channel, { key, settled } satisfies RequestSignal);
      else this.broadcast(channel, { key } satisfies RequestSignal);
    }
  }

  protected deliver(channel: string, message: unknown): void {
    for (const listener of this.listeners.get(channel) ?? []) listener(message as never);
  }
}

/** Hints between processes too, over Redis publish and subscribe. */
export class RedisSignals extends Signals {
  private readonly sender = crypto.randomUUID();
  private readonly channels = new Set<string>();
  private readonly outgoing: Batcher<{ channel: string; message: unknown }>;

  constructor(
    publisher: Redis,
    private readonly subscriber: Redis,
    private readonly prefix: string,
  ) {
    super();
    this.outgoing = new Batcher(async (batch) => {
      const sends = [...Map.groupBy(batch, ({ channel }) => channel)].map(([channel, entries]) =>
        publisher.publish(
          `${prefix}:${channel}`,
          JSON.stringify([this.sender, ...entries.map(({ message }) => message)]),
        ),
      );
      await Promise.allSettled(sends);
    });
    subscriber.on('ready', () => this.channels.forEach((channel) => this.subscribe(channel)));
    subscriber.on('message', (name: string, text: string) => this.receive(name.slice(prefix.length + 1), text));
  }

  override get connected(): boolean {
    return this.subscriber.status === 'ready';
  }

  override listen<Message>(channel: string, listener: (message: Message) => void): void {
    super.listen(channel, listener);
    this.channels.add(channel);
    this.subscribe(channel);
  }

  override broadcast(channel: string, message: unknown): void {
    this.deliver(channel, message);
    void this.outgoing.add({ channel, message });
  }

  private subscribe(channel: string): void {
    // It fails only while disconnected, and `ready` repeats it.
    this.subscriber.subscribe(`${this.prefix}:${channel}`).catch(() => {});
  }

  private receive(channel: string, text: string): void {
    try {
      const [sender, ...messages] = JSON.parse(text) as unknown[];
      if (sender !== this.sender) for (const message of messages) this.deliver(channel, message);
    } catch (err) {
      log.warn({ err, channel }, 'ignored an unreadable signal');
    }
  }
}
