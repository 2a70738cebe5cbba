import { now } from './record.ts';
import type { Fault } from './faults.ts';

/** Runs a fault, and puts it in the record. */
export async function inflict({ kind, target, run }: Fault, { faults }, more = {}) {
  const entry = { kind, target, from: now(), to: undefined, ...more };
  faults.push(entry);
  console.log(`${new Date().toISOString().slice(11, 21)}  ${faults.length}. ${kind}: ${target}`);
  await run();
  entry.to = now();
}

/** Starts the faults in their order, a few at once. One whose target is taken lets the next go first. `pause` is told what share has begun. */
export async function inflictAll(faults: Fault[], record, { atOnce, pause }) {
  const waiting = [...faults];
  const active = new Map();
  const isFree = ({ needs }) => active.keys().every((other) => !other.needs.some((need) => needs.includes(need)));
  while (waiting.length) {
    const index = active.size < atOnce ? waiting.findIndex(isFree) : -1;
    if (index < 0) {
      await Promise.race(active.values());
      continue;
    }
    const [fault] = waiting.splice(index, 1);
    active.set(
      fault,
      inflict(fault, record).then(() => active.delete(fault)),
    );
    await pause(1 - waiting.length / faults.length);
  }
  await Promise.all(active.values());
}
