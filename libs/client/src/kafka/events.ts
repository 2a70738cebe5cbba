import type { DeadLetter } from '@reach/contracts';
import { LRUCache } from 'lru-cache';
import type { RequestEvent } from '../types.ts';

/** A CloudEvent on a tenant's topics. Copies of one event have the same `id`. */
export type PublishedEvent = { id: string; time: string } & (
  RequestEvent | { type: 'reach.dead_letter'; data: DeadLetter }
);

/** The ids of events that have been handled. A `Set` is one; so is a table in your database. */
export interface SeenEvents {
  has(id: string): boolean | Promise<boolean>;
  add(id: string): unknown;
}

export function recentEvents(): SeenEvents {
  const ids = new LRUCache<string, true>({ max: 100_000 });
  return { has: (id) => ids.has(id), add: (id) => ids.set(id, true) };
}
