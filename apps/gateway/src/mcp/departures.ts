import { Injectable } from '@nestjs/common';
import { digest, isObject, type Json } from '@reach/contracts';
import { Signals } from '@reach/counters';
import type { Exchange } from './mcp-calls.ts';

const CHANNEL = 'mcp-cancelled';

/** There is no MCP session, so two clients of one caller may share a key. Both then count as gone, which repeats nothing. */
const keyOf = ({ caller: { tenant, agent, user }, session }: Exchange, rpcId: unknown): string =>
  digest(tenant, agent, user, session, rpcId);

/** Notices a client that gives up on a call. It closes the connection, or tells any replica that it has cancelled. */
@Injectable()
export class Departures {
  private readonly listeners = new Map<string, Set<() => void>>();

  constructor(private readonly signals: Signals) {
    signals.listen<string>(CHANNEL, (key) => this.listeners.get(key)?.forEach((listener) => listener()));
  }

  overhear(message: Json, exchange: Exchange): void {
    if (isObject(message) && message.method === 'notifications/cancelled' && isObject(message.params))
      this.signals.broadcast(CHANNEL, keyOf(exchange, message.params.requestId));
  }

  /** Calls `onGone` if the client gives up before `work` has ended. */
  async during<T>(exchange: Exchange, rpcId: unknown, work: Promise<T>, onGone: () => void): Promise<T> {
    const key = keyOf(exchange, rpcId);
    const stopListening = () => {
      const listeners = this.listeners.get(key);
      const wasListening = listeners?.delete(leave);
      if (!listeners?.size) this.listeners.delete(key);
      return wasListening;
    };
    const leave = (): void => {
      if (stopListening()) onGone();
    };
    this.listeners.getOrInsertComputed(key, () => new Set()).add(leave);
    void exchange.closed.then(leave);
    try {
      return await work;
    } finally {
      stopListening();
    }
  }
}
