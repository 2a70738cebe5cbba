import { isoTime } from '@reach/contracts';
import { destination, pino } from 'pino';

const output = destination({ fd: 2, sync: false, maxLength: 16 * 1024 * 1024 });
const lines: string[] = [];

function flush(): void {
  if (lines.length) output.write(lines.splice(0).join(''));
}

/** The lines of one turn of the event loop are written together, because each write costs far more than a line. */
function write(line: string): void {
  if (lines.push(line) === 1) setImmediate(flush);
}

// Before pino's own listener, which writes out what it holds.
process.prependListener('exit', flush);

/** JSON lines on standard error, so that standard output holds only what a command prints. */
export const log = pino(
  {
    level: process.env.REACH_LOG_LEVEL ?? 'info',
    base: undefined,
    timestamp: () => `,"time":"${isoTime(Date.now())}"`,
    formatters: { level: (level) => ({ level }) },
  },
  { write },
);
