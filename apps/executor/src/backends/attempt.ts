import { AddressRefused } from '@reach/catalog';
import { type Answer, type Exchange, Misconfigured } from '../adapters/adapter.ts';

/** What came of one attempt, as far as anyone can know. */
export type Attempt =
  | { kind: 'answered'; answer: Answer }
  | { kind: 'unsent'; cause: Error; misconfigured?: boolean }
  | { kind: 'lost'; cause: Error }
  | { kind: 'timeout'; late?: Promise<Answer | undefined> };

/** For the operator's record. */
export function rootCause(error: Error): string {
  if (error.cause instanceof Error) return rootCause(error.cause);
  return typeof error.cause === 'string' ? error.cause : `${error.name}: ${error.message}`;
}

class TimedExchange implements Exchange {
  sent = false;
  private givenUp = false;
  private abort?: () => void;

  constructor(readonly traceparent: string) {}

  sending(): void {
    if (this.givenUp) throw new Error('the attempt was given up');
    this.sent = true;
  }

  onAbandon(abort: () => void): void {
    this.abort = abort;
  }

  /** Nothing more is sent after this, but an answer may still come. */
  giveUp(): void {
    this.givenUp = true;
  }

  abandon(): void {
    this.abort?.();
  }
}

function lingerFor(ms: number, answer: Promise<Answer>, exchange: TimedExchange): Promise<Answer | undefined> {
  const timer = setTimeout(() => exchange.abandon(), ms).unref();
  return answer.catch(() => undefined).finally(() => clearTimeout(timer));
}

/** Makes one attempt within the time. `lingerMs` is asked at a timeout: how long to keep listening for the answer. */
export function attempt(
  send: (exchange: Exchange) => Promise<Answer>,
  traceparent: string,
  timeoutMs: number,
  lingerMs: () => number = () => 0,
): Promise<Attempt> {
  const exchange = new TimedExchange(traceparent);
  return new Promise((resolve) => {
    const answer = Promise.try(send, exchange);
    const timer = setTimeout(() => {
      exchange.giveUp();
      const listenMs = exchange.sent ? lingerMs() : 0;
      if (listenMs) return resolve({ kind: 'timeout', late: lingerFor(listenMs, answer, exchange) });
      resolve(
        exchange.sent ? { kind: 'timeout' } : { kind: 'unsent', cause: new Error('no connection within the timeout') },
      );
      exchange.abandon();
    }, timeoutMs);
    const finish = (result: Attempt) => {
      clearTimeout(timer);
      exchange.giveUp();
      resolve(result);
    };
    answer.then(
      (answered) => finish({ kind: 'answered', answer: answered }),
      (cause: Error) =>
        finish(
          exchange.sent
            ? { kind: 'lost', cause }
            : {
                kind: 'unsent',
                cause,
                misconfigured: cause instanceof Misconfigured || cause instanceof AddressRefused,
              },
        ),
    );
  });
}
