import { setImmediate as nextTurn } from 'node:timers/promises';

const TURN_MS = 10;

/** For long work in a process that also serves calls: they get their turns between the items. */
export async function* inTurns<T>(items: Iterable<T>): AsyncGenerator<T> {
  let since = performance.now();
  for (const item of items) {
    yield item;
    if (performance.now() - since < TURN_MS) continue;
    await nextTurn();
    since = performance.now();
  }
}
