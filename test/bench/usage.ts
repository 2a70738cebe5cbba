// What processes use, from Linux's /proc.
import { readFileSync } from 'node:fs';

const MS_PER_TICK = 10;
export const sum = (numbers: number[]) => numbers.reduce((a, b) => a + b, 0);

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
const family = (pid: number) => [pid, ...read(pid, `task/${pid}/children`).split(' ').filter(Boolean)];

export const cpuMs = (pids: number[]) =>
  sum(pids.flatMap(family).map((pid) => sum(statOf(pid).slice(11, 15)))) * MS_PER_TICK;

/** Proportional set size, so that shared pages count once. */
export const memoryMib = (pids: number[]) =>
  sum(pids.flatMap(family).map((pid) => Number(/^Pss:\s+(\d+)/m.exec(read(pid, 'smaps_rollup'))?.[1] ?? 0))) / 1024;

/** Resident size, which unlike `memoryMib` is cheap enough to sample under load. What a family shares counts once. */
export function residentMib(pid: number, { alone = false } = {}) {
  const statuses = (alone ? [pid] : family(pid)).map((member) => read(member, 'status'));
  const kib = (field) => statuses.map((status) => Number(new RegExp(`${field}:\\s+(\\d+)`).exec(status)?.[1] ?? 0));
  return (sum(kib('RssAnon')) + Math.max(...kib('RssFile')) + Math.max(...kib('RssShmem'))) / 1024;
}

/** Of this process alone, without those that it started. */
export const ownCpuMs = () => sum(Object.values(process.cpuUsage())) / 1000;

export const serverPids = () =>
  (process.env.LOCAL_SERVER_PIDS ?? '').split(',').map((entry) => Number(entry.split(':')[1]));

/** The whole machine's, whoever spent it. */
export function machineCpuMs() {
  const [user, nice, system, , , irq, softirq, steal] = read('.', 'stat').split(/\s+/).slice(1).map(Number);
  return (user + nice + system + irq + softirq + steal) * MS_PER_TICK;
}
