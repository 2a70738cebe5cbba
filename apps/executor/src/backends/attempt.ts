import { AddressRefused, MissingSecret } from '@reach/catalog';
import { type Answer, type Exchange, Misconfigured } from '../adapters/adapter.ts';
import { redactAnswer, redactText } from '../adapters/redact.rules.ts';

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

const isMisconfiguration = (error: Error) =>
  error instanceof Misconfigured || error instanceof AddressRefused || error instanceof MissingSecret;

class TimedExchange implements Exchange {
  sent = false;
  private givenUp = false;
  private abort?: () => void;
  private secrets?: string[];

  constructor(readonly traceparent: string) {}

  sending(): void {
    if (this.givenUp) throw new Error('the attempt was given up');
    this.sent = true;
  }

  onAbandon(abort: () => void): void {
    this.abort = abort;
  }

  hide(secret: string): void {
    if (secret && !(this.secrets ??= []).includes(secret)) this.secrets.push(secret);
  }

  cleanAnswer(answer: Answer): Answer {
    return this.secrets ? redactAnswer(answer, this.secrets) : answer;
  }

  cleanError(error: Error): Error {
    return this.secrets ? new Error(error.message, { cause: redactText(rootCause(error), this.secrets) }) : error;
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
    const answer = Promise.try(send, exchange).then((answered) => exchange.cleanAnswer(answered));
    const timeOut = () => {
      const listenMs = exchange.sent ? lingerMs() : 0;
      if (listenMs) return resolve({ kind: 'timeout', late: lingerFor(listenMs, answer, exchange) });
      resolve(
        exchange.sent ? { kind: 'timeout' } : { kind: 'unsent', cause: new Error('no connection within the timeout') },
      );
      exchange.abandon();
    };
    let lastLook: NodeJS.Immediate | undefined;
    const timer = setTimeout(() => {
      exchange.giveUp();
      // After a stall, timers run before the sockets are read, where the answer may have long been waiting.
      lastLook = setImmediate(timeOut);
    }, timeoutMs);
    const finish = (result: Attempt) => {
      clearTimeout(timer);
      clearImmediate(lastLook);
      exchange.giveUp();
      resolve(result);
    };
    answer.then(
      (answered) => finish({ kind: 'answered', answer: answered }),
      (error: Error) => {
        const cause = exchange.cleanError(error);
        finish(
          exchange.sent ? { kind: 'lost', cause } : { kind: 'unsent', cause, misconfigured: isMisconfiguration(error) },
        );
      },
    );
  });
}
