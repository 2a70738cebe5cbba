import { setTimeout as delay } from 'node:timers/promises';

/** Resolves with the first truthy value. A check that throws is asked again. */
export async function until<T>(what: string, check: () => T | Promise<T>, withinMs = 60_000): Promise<NonNullable<T>> {
  let cause: unknown;
  for (const deadline = Date.now() + withinMs; Date.now() < deadline; await delay(25)) {
    try {
      const value = await check();
      if (value) return value;
    } catch (error) {
      cause = error;
    }
  }
  throw new Error(`Gave up waiting for ${what}`, { cause });
}

export const times = <T>(count: number, make: (index: number) => T): T[] =>
  Array.from({ length: count }, (_, index) => make(index));
