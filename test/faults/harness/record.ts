import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { RunRecord } from '../checker/history.ts';

const LINES_PER_WRITE = 10_000;

/** Finer than `Date.now`, so that one write's end and the next one's start never tie. */
export const now = () => performance.timeOrigin + performance.now();

export const emptyRecord = (): RunRecord => ({
  requests: [],
  events: [],
  arrivals: [],
  decisions: [],
  faults: [],
  incidents: [],
});

/** A file of JSON lines for each part. */
export function saveRecord(folder: string, parts: Record<string, unknown[]>) {
  mkdirSync(folder, { recursive: true });
  for (const [part, items] of Object.entries(parts)) {
    const file = join(folder, `${part}.jsonl`);
    writeFileSync(file, '');
    for (let at = 0; at < items.length; at += LINES_PER_WRITE) {
      const lines = items.slice(at, at + LINES_PER_WRITE).map((item) => `${JSON.stringify(item)}\n`);
      appendFileSync(file, lines.join(''));
    }
  }
}

export function readRecord(folder: string): RunRecord {
  const linesOf = (part) =>
    readFileSync(join(folder, `${part}.jsonl`), 'utf8')
      .split('\n')
      .filter(Boolean);
  return Object.fromEntries(
    Object.keys(emptyRecord()).map((part) => [part, linesOf(part).map((line) => JSON.parse(line))]),
  );
}
