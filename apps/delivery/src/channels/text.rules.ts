import { stringifyJson } from '@reach/contracts';
import type { Outgoing } from './channel.ts';

export type Measure = (text: string) => number;

export const inUnits: Measure = (text) => text.length;
/** As a schema's maxLength counts. */
export const inCodePoints: Measure = (text) => Array.from(text).length;
export const inBytes: Measure = (text) => Buffer.byteLength(text);
/** For a limit on the whole request, where escapes count too. */
export const inJsonBytes: Measure = (text) => Buffer.byteLength(JSON.stringify(text));

const ELLIPSIS = '…';
const characters = new Intl.Segmenter();

/** Cuts between characters as people see them, so no emoji or accent is split. */
export function cut(text: string, limit: number, measure = inUnits): string {
  if (measure(text) <= limit) return text;
  let [fits, overflows] = [0, Math.min(text.length, limit + 1)];
  while (overflows - fits > 1) {
    const middle = (fits + overflows) >> 1;
    if (measure(text.slice(0, middle).toWellFormed() + ELLIPSIS) <= limit) fits = middle;
    else overflows = middle;
  }
  return text.slice(0, characters.segment(text).containing(fits)?.index) + ELLIPSIS;
}

export const oneLine = (text: string): string =>
  text
    .toWellFormed()
    .replaceAll(/[\p{Cc}\p{Zl}\p{Zp}]+/gu, ' ')
    .trim();

export const printable = (text: string): string =>
  text
    .toWellFormed()
    .replaceAll(/\r\n?/g, '\n')
    .replaceAll(/[^\P{Cc}\n\t]/gu, '');

const INVISIBLE = /[^\P{Cc}\n]|[\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;
const escapeUnit = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** JSON for a person to judge. Characters that hide or reorder text are spelled out. */
export const exactJson = (value: unknown): string =>
  stringifyJson(value, 2).replaceAll(INVISIBLE, (character) => character.split('').map(escapeUnit).join(''));

/** For chats that have no escape, and in which <@id> or <at> notifies somebody, or <a> may disguise a link. */
export const withoutTags = (text: string): string => text.replaceAll(/<(?=@|at?\b)/gi, '<\u200b');

/** The whole message as plain text. What doesn't fit is cut, but never its own link, or a part of an item's. */
export function plainText(
  { heading, body, items = [], link }: Pick<Outgoing, 'heading' | 'body' | 'items' | 'link'>,
  limit = Infinity,
  measure = inUnits,
  escape = (text: string) => text,
): string {
  const ending = link ? `\n${link}` : '';
  let text = cut(escape(body ? `${heading}\n${body}` : heading), limit - measure(ending), measure);
  let room = limit - measure(text + ending);
  for (const item of items) {
    const line = `\n- ${escape(item.title)}${item.link ? ` ${item.link}` : ''}`;
    if ((room -= measure(line)) < 0) break;
    text += line;
  }
  return text + ending;
}
