import { Catch, type RpcExceptionFilter, UseFilters } from '@nestjs/common';
import { Ctx, type CustomTransportStrategy, EventPattern, Payload, Server } from '@nestjs/microservices';
import type { Question } from '@reach/contracts';
import type { Trace } from '@reach/telemetry';
import { isObservable, lastValueFrom, type Observable, throwError } from 'rxjs';

/** Nest would replace a handler's error with a generic one, and the bus must see which it was. */
@Catch()
class KeepErrors implements RpcExceptionFilter {
  catch(error: unknown): Observable<never> {
    return throwError(() => error);
  }
}

/** Marks a controller's method as the handler of an event or a question. It is called with the data and its Trace. */
export function On<Data, Answer = void>(event: Question<Data, Answer>) {
  return <Handler extends (data: Data, trace: Trace) => Promise<Answer>>(
    target: object,
    key: string,
    descriptor: TypedPropertyDescriptor<Handler>,
  ): void => {
    Payload()(target, key, 0);
    Ctx()(target, key, 1);
    UseFilters(new KeepErrors())(target, key, descriptor);
    (EventPattern(event.pattern) as MethodDecorator)(target, key, descriptor);
  };
}

/** The Nest transport. Both Kafka records and in-memory hand-overs reach their handlers through it. */
export class BusTransport extends Server implements CustomTransportStrategy {
  override readonly propagatesEventHandlerErrors = true;

  constructor(private readonly start: () => Promise<void>) {
    super();
  }

  listen(callback: (error?: unknown) => void): void {
    this.start().then(() => callback(), callback);
  }

  /** Resolves when the handler has finished. `Server.handleEvent` promises neither that nor its error. */
  async dispatch<Answer = void>(pattern: string, data: unknown, trace: Trace): Promise<Answer> {
    const handler = this.messageHandlers.get(pattern);
    if (!handler) throw new Error(`No handler for ${pattern}`);
    const answer: unknown = await handler(data, trace);
    return (isObservable(answer) ? await lastValueFrom(answer, { defaultValue: undefined }) : answer) as Answer;
  }

  // The bus drains before Nest closes, and has no events or client of its own to show.
  close(): void {}
  on(): void {}
  unwrap<T>(): T {
    throw new Error('The bus does not expose its Kafka client.');
  }
}
