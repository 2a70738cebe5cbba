import { Problem, type ProblemReason, type ServiceName } from '@reach/contracts';
import { BusyMap, Unavailable } from '@reach/runtime';

/** What travels with a question over Kafka. */
export interface Asking {
  id: string;
  /** Nobody listens after this time, so a backlog of questions is skipped. */
  until: number;
}

export interface Reply {
  answer?: unknown;
  problem?: { reason: ProblemReason; message: string };
}

/** The question may or may not have been acted on. */
export class NoAnswer extends Unavailable {
  constructor(service: ServiceName) {
    super(`The ${service} service`, new Error('it did not answer in time'));
  }
}

export async function within<T>(timeoutMs: number, service: ServiceName, answer: Promise<T>): Promise<T> {
  const { promise: late, reject } = Promise.withResolvers<never>();
  const timer = setTimeout(() => reject(new NoAnswer(service)), timeoutMs);
  try {
    return await Promise.race([answer, late]);
  } finally {
    clearTimeout(timer);
  }
}

/** The questions that this process has put to other processes. */
export class OpenQuestions {
  private readonly waiting = new BusyMap<string, (reply: Reply) => void>();

  async ask(service: ServiceName, timeoutMs: number, send: (asking: Asking) => Promise<void>): Promise<unknown> {
    const id = crypto.randomUUID();
    const { promise: reply, resolve, reject } = Promise.withResolvers<Reply>();
    this.waiting.set(id, resolve);
    try {
      send({ id, until: Date.now() + timeoutMs }).catch(reject);
      const { answer, problem } = await within(timeoutMs, service, reply);
      if (problem) throw new Problem(problem.reason, problem.message);
      return answer;
    } finally {
      this.waiting.delete(id);
    }
  }

  listenerFor(id = ''): ((reply: Reply) => void) | undefined {
    return this.waiting.get(id);
  }
}
