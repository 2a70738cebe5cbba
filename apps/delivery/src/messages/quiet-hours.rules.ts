import type { Directory } from '@reach/catalog';
import { MINUTE_MS, type QuietHours } from '@reach/contracts';
import { edited, isUrgent, type Message } from './message.ts';
import { nextTask } from './schedule.rules.ts';

const DAY_MINUTES = 24 * 60;
const MINUTE_NS = 60e9;

function minuteOf(clockTime: string): number {
  const [hour = 0, minute = 0] = clockTime.split(':').map(Number);
  return 60 * hour + minute;
}

const wrapped = (minutes: number) => ((minutes % DAY_MINUTES) + DAY_MINUTES) % DAY_MINUTES;

/** If it is quiet now: the first moment at which the zone's clocks show a time outside the quiet hours. */
export function endOfQuiet(hours: QuietHours, timezone: string, now: number): number | undefined {
  if (!hours) return undefined;
  const [from, to] = [minuteOf(hours.from), minuteOf(hours.to)];
  const offsetAt = (minute: number) =>
    Temporal.Instant.fromEpochMilliseconds(minute * MINUTE_MS).toZonedDateTimeISO(timezone).offsetNanoseconds /
    MINUTE_NS;
  const start = Math.floor(now / MINUTE_MS);
  for (let minute = start; ;) {
    const offset = offsetAt(minute);
    if (wrapped(minute + offset - from) >= wrapped(to - from)) return minute === start ? undefined : minute * MINUTE_MS;
    // Where the clocks change on the way, look again from that moment: the end may be skipped, or come twice.
    let end = minute + wrapped(to - minute - offset);
    if (offsetAt(end) === offset) return end * MINUTE_MS;
    while (end - minute > 1) {
      const middle = Math.floor((minute + end) / 2);
      if (offsetAt(middle) === offset) minute = middle;
      else end = middle;
    }
    minute = end;
  }
}

export function quietUntil({ contacts, settings }: Directory, person: string, now: number): number | undefined {
  const { quiet_hours: hours = settings.quiet_hours, timezone = settings.timezone } = contacts.get(person) ?? {};
  return endOfQuiet(hours, timezone, now);
}

/** The message, held, if the person that it would go to next must not be disturbed for it now. */
export function heldForMorning(message: Message, directory: Directory, now: number): Message | undefined {
  if (isUrgent(message)) return undefined;
  const task = nextTask(message, now);
  const until = quietUntil(directory, message.progress.stops[task?.kind === 'send' ? task.stop : 0]?.person ?? '', now);
  return until === undefined ? undefined : edited(message, (progress) => (progress.heldUntil = until));
}
