// What processes use, from Linux's /proc.
import { readdirSync, readFileSync } from 'node:fs';

const MS_PER_TICK = 10;
const sum = (numbers: number[]) => numbers.reduce((a, b) => a + b, 0);

function read(pid, file: string) {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return ''; // It has exited.
  }
}

const statOf = (pid) =>
  read(pid, 'stat')
    .replace(/^.*\) /, '')
    .split(' ')
    .map(Number);

/** A process and its children, which is how PostgreSQL runs. */
const family = (pid: number) => [
  pid,
  ...readdirSync('/proc').filter((name) => /^\d+$/.test(name) && statOf(name)[1] === pid),
];

export const cpuMs = (pids: number[]) =>
  sum(pids.flatMap(family).map((pid) => sum(statOf(pid).slice(11, 15)))) * MS_PER_TICK;

/** Proportional set size, so that shared pages count once. */
export const memoryMib = (pids: number[]) =>
  sum(pids.flatMap(family).map((pid) => Number(/^Pss:\s+(\d+)/m.exec(read(pid, 'smaps_rollup'))?.[1] ?? 0))) / 1024;

export const serverPids = () =>
  (process.env.LOCAL_SERVER_PIDS ?? '').split(',').map((entry) => Number(entry.split(':')[1]));
