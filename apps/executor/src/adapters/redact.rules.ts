import { isObject, type Json } from '@reach/contracts';
import type { Answer } from './adapter.ts';
import { escapeXml } from './soap/xml-writer.rules.ts';

const MARK = '[secret]';
/** A shorter secret is likely to occur inside honest data, so in a success only a value that is all of it goes. */
const DISTINCTIVE_LENGTH = 8;

const spellingsOf = (secret: string): string[] => [
  secret,
  encodeURIComponent(secret),
  new URLSearchParams({ '': secret }).toString().slice(1),
  JSON.stringify(secret).slice(1, -1),
  JSON.stringify(secret).slice(1, -1).replaceAll('/', '\\/'),
  escapeXml(secret),
  Buffer.from(secret).toString('base64').replace(/=+$/, ''),
];

/** Longest first, so that one secret inside another leaves nothing of either. */
function redactor(secrets: string[]): (text: string) => string {
  const spellings = [...new Set(secrets.flatMap(spellingsOf))].sort((a, b) => b.length - a.length);
  return (text) => spellings.reduce((rest, spelling) => rest.replaceAll(spelling, MARK), text);
}

export const redactText = (text: string, secrets: string[]): string => redactor(secrets)(text);

/** Removes secrets that a backend echoes, as they are or in the usual encodings. */
export function redactAnswer(answer: Answer, secrets: string[]): Answer {
  const redact = redactor(secrets.filter(({ length }) => answer.status >= 300 || length >= DISTINCTIVE_LENGTH));
  const clean = (value: Json): Json => {
    if (typeof value === 'string') return secrets.includes(value) ? MARK : redact(value);
    if (Array.isArray(value)) return value.map(clean);
    if (isObject(value))
      return Object.fromEntries(Object.entries(value).map(([key, item]) => [redact(key), clean(item)]));
    const isNumber = typeof value === 'number' || typeof value === 'bigint';
    return isNumber && `${value}`.length >= DISTINCTIVE_LENGTH && secrets.includes(`${value}`) ? MARK : value;
  };
  return { ...answer, body: clean(answer.body) };
}
