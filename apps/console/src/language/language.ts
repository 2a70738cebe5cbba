import { CHINESE } from './chinese.ts';
import { TERMS } from './terms.ts';

export type Language = 'en' | 'zh-CN';
/** The English text is the key, so a text without a translation fails the type check. */
export type Phrase = keyof typeof CHINESE;

const STORED = 'reach-language';

export let language: Language = (localStorage.getItem(STORED) ?? navigator.language).startsWith('zh') ? 'zh-CN' : 'en';
document.documentElement.lang = language;

export function setLanguage(chosen: Language): void {
  localStorage.setItem(STORED, (document.documentElement.lang = language = chosen));
}

export const t = (phrase: Phrase, values: Record<string, string | number> = {}): string =>
  (language === 'en' ? phrase : CHINESE[phrase]).replaceAll(/\{(\w+)\}/g, (_, name: string) => `${values[name]}`);

/** A word of the API, such as a status. One that this page doesn't know is shown as it is. */
export const term = (word: string): string => TERMS.get(word)?.[language === 'en' ? 0 : 1] ?? word;

const locale = () => (navigator.language.startsWith(language) ? navigator.language : language);

export const formatNumber = (value: number): string => value.toLocaleString(locale());

export const formatMs = (ms: number): string =>
  ms < 1000 ? `${Math.round(ms)} ms` : `${formatNumber(Math.round(ms / 100) / 10)} s`;

export const formatTime = (
  time: string,
  options: Intl.DateTimeFormatOptions = { dateStyle: 'medium', timeStyle: 'medium' },
): string => new Date(time).toLocaleString(locale(), { hourCycle: 'h23', ...options });

const UNITS = [
  ['day', 86_400],
  ['hour', 3600],
  ['minute', 60],
] as const;

export function formatRelative(time: string): string {
  const seconds = (Date.parse(time) - Date.now()) / 1000;
  const [unit, size] = UNITS.find(([, length]) => Math.abs(seconds) >= length) ?? ['second', 1];
  return new Intl.RelativeTimeFormat(locale(), { numeric: 'auto' }).format(Math.trunc(seconds / size), unit);
}
