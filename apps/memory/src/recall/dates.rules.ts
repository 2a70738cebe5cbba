import { DAY_MS } from '@reach/contracts';
import { z } from 'zod';

const IsoTime = z.union([
  z.iso.date(),
  z.iso.datetime({ offset: true, local: true }),
  z.iso.datetime({ offset: true, precision: -1 }),
]);

/** A time without an offset is in UTC. */
export function parseTime(given: string): number | undefined {
  const text = given.trim().replace(' ', 'T');
  if (!IsoTime.safeParse(text).success) return undefined;
  return Date.parse(/T[\d:.]+$/.test(text) ? `${text}Z` : text);
}

export interface Period {
  from: number;
  to: number;
}

const MONTHS = 'January February March April May June July August September October November December'.split(' ');
const MONTH = `(?<name>${MONTHS.map((name) => `${name}|${name.slice(0, 3)}`).join('|')})\\b\\.?`;
const DAY = '(?<day>\\d{1,2})(?:st|nd|rd|th)?\\b';
const YEAR = '(?<year>(?:19|20)\\d\\d)\\b';

const DATES = [
  `\\b${YEAR}-(?<month>\\d\\d)-(?<day>\\d\\d)`,
  `(?:(?<year>\\d{4})年)?(?<month>\\d{1,2})月(?:(?<day>\\d{1,2})[日号])?`,
  `\\b${DAY} (?:of )?${MONTH}(?:,? ?${YEAR})?`,
  `\\b${MONTH} ${DAY}(?:,? ?${YEAR})?`,
  `\\b${MONTH},? (?:of )?${YEAR}`,
  `\\b(?:in|during|of|last|early|late) ${MONTH}`,
  `\\b(?:in|during|of) ${YEAR}`,
  `(?<year>\\d{4})年`,
].map((source) => new RegExp(source, 'i'));

/** Days ago, from and to. The user's zone is not known, so they are generous. */
const RELATIVE: [RegExp, number, number][] = [
  [/\btoday\b|今天/i, 1, 0],
  [/\byesterday\b|昨天/i, 2, 0.5],
  [/\blast week\b|上周|上个?星期/i, 14, 3],
  [/\blast month\b|上个月/i, 62, 14],
];

function periodIn(year: number, month?: number, day?: number): Period {
  if (month === undefined) return { from: Date.UTC(year, 0), to: Date.UTC(year + 1, 0) };
  if (day === undefined) return { from: Date.UTC(year, month), to: Date.UTC(year, month + 1) };
  return { from: Date.UTC(year, month, day), to: Date.UTC(year, month, day + 1) };
}

const YEARS_BACK = 10;

/** The times that a query asks about. A date without a year may be in any of the last few. */
export function periodsIn(query: string, now: number): Period[] {
  const found = DATES.values()
    .map((pattern) => pattern.exec(query)?.groups)
    .find(Boolean);
  if (!found) {
    return RELATIVE.flatMap(([pattern, from, to]) =>
      pattern.test(query) ? { from: now - from * DAY_MS, to: now - to * DAY_MS } : [],
    );
  }
  const { year, month, name, day } = found;
  const named = name ? MONTHS.findIndex((full) => full.toLowerCase().startsWith(name.toLowerCase())) : undefined;
  const thisYear = new Date(now).getUTCFullYear();
  const years = year ? [Number(year)] : Array.from({ length: YEARS_BACK }, (_, back) => thisYear - back);
  return years.map((one) => periodIn(one, month ? Number(month) - 1 : named, day ? Number(day) : undefined));
}

/** People tell of things some days after they happen. */
const TOLD_WITHIN_MS = 7 * DAY_MS;

/** 1 within a period, and fading over the week after it. */
export function closeness(time: number, periods: Period[]): number {
  let most = 0;
  for (const { from, to } of periods) if (time >= from) most = Math.max(most, 1 - (time - to) / TOLD_WITHIN_MS);
  return Math.min(1, most);
}
