import { SECOND_MS } from './limits.ts';

let last = { second: Number.NaN, text: '' };

/** As `toISOString`, which is slow for something that each call needs three times. Most times share their second. */
export function isoTime(epochMs: number): string {
  const whole = Math.trunc(epochMs);
  const second = Math.floor(whole / SECOND_MS) * SECOND_MS;
  if (second !== last.second) last = { second, text: new Date(second).toISOString().slice(0, -'000Z'.length) };
  return `${last.text}${`${whole - second}`.padStart(3, '0')}Z`;
}
