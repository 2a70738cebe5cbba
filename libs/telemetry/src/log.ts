import { destination, pino, stdTimeFunctions } from 'pino';

/** JSON lines on standard error, so that standard output holds only what a command prints. */
export const log = pino(
  {
    level: process.env.REACH_LOG_LEVEL ?? 'info',
    base: undefined,
    timestamp: stdTimeFunctions.isoTime,
    formatters: { level: (level) => ({ level }) },
  },
  destination({ fd: 2, sync: false, maxLength: 16 * 1024 * 1024 }),
);
