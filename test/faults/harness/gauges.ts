import { readdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { memoryMib } from '../../bench/usage.ts';
import { until } from '../../support/waiting.ts';

export const PROBE_ARGS = ['--expose-gc', '--import', fileURLToPath(new URL('heap-probe.js', import.meta.url))];

async function gauge(one) {
  const residentMib = Math.round(memoryMib([one.pid]));
  const before = one.printed.length;
  one.signal('SIGUSR2');
  const line = await until('the heap probe', () => one.printed.slice(before).find((text) => text.startsWith('holds ')));
  const [, heldMib, youngMib] = line.split(' ').map((bytes) => Math.round(bytes / 2 ** 20));
  // V8 doubles its young generation up to a fixed limit, at times that the load does not foretell.
  const besideYoungMib = residentMib - youngMib;
  return { residentMib, besideYoungMib, heldMib, files: readdirSync(`/proc/${one.pid}/fd`).length };
}

/** For each process: its resident memory, what it holds after a full collection, and its open files and sockets. */
export const gaugeAll = (processes) => Promise.all(processes.map(gauge));
