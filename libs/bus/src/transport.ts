import type { INestApplicationContext, Type } from '@nestjs/common';
import { type CustomTransportStrategy, EventPattern, Server } from '@nestjs/microservices';
import type { Question } from '@reach/contracts';
import type { Trace } from '@reach/telemetry';

type Handler = (data: unknown, trace: Trace) => Promise<unknown>;

interface Origin {
  controller: Type<Record<string, Handler>>;
  method: string;
}

/** Marks a controller's method as the handler of an event or a question. It is called with the data and its Trace. */
export function On<Data, Answer = void>(event: Question<Data, Answer>) {
  return <Method extends (data: Data, trace: Trace) => Promise<Answer>>(
    target: object,
    method: string,
    descriptor: TypedPropertyDescriptor<Method>,
  ): void => {
    const mark = EventPattern(event.pattern, { controller: target.constructor, method }) as MethodDecorator;
    mark(target, method, descriptor);
  };
}

/** The Nest transport. Both Kafka records and in-memory hand-overs reach their handlers through it. */
export class BusTransport extends Server implements CustomTransportStrategy {
  private readonly handlers = new Map<string, Handler>();

  constructor(private readonly start: () => Promise<void>) {
    super();
  }

  /**
   * Call it once Nest has found the handlers. They are called as plain methods: Nest's guards, pipes and filters would cost
   * each hop six more promises, and replace a handler's error with a generic one.
   */
  bindHandlers(app: Pick<INestApplicationContext, 'get'>): void {
    for (const [pattern, { extras, next }] of this.messageHandlers) {
      if (next) throw new Error(`${pattern} has two handlers`);
      const { controller, method } = extras as Origin;
      const instance = app.get(controller);
      this.handlers.set(pattern, (instance[method] as Handler).bind(instance));
    }
  }

  listen(callback: (error?: unknown) => void): void {
    this.start().then(() => callback(), callback);
  }

  /** Resolves when the handler has finished. */
  dispatch<Answer = void>(pattern: string, data: unknown, trace: Trace): Promise<Answer> {
    try {
      const handler = this.handlers.get(pattern);
      if (!handler) throw new Error(`No handler for ${pattern}`);
      return Promise.resolve(handler(data, trace) as Promise<Answer>);
    } catch (error) {
      return Promise.reject(error as Error);
    }
  }

  // The bus drains before Nest closes, and has no events or client of its own to show.
  close(): void {}
  on(): void {}
  unwrap<T>(): T {
    throw new Error('The bus does not expose its Kafka client.');
  }
}
