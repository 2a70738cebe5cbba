import { asText } from '@reach/catalog';
import { type Json, parseJson } from '@reach/contracts';
import { isFreeText, isNumeric, type Parameter } from './parameters.rules.ts';

/** A stretch of the user's text. */
export interface Span {
  text: string;
  from: number;
  to: number;
}

export interface Mention extends Span {
  value: Json;
}

const LETTER = String.raw`[[\p{L}\p{N}]--\p{scx=Han}]`;
const TOKEN = new RegExp(
  String.raw`(?:(?<!${LETTER})[+\-](?=\d))?${LETTER}(?:(?:${LETTER}|[_@.+:\/\-?=&%~]|,(?=\d{3}(?!\d))){0,198}${LETTER})?`,
  'gv',
);
const NEGATED =
  /(?:\b(?:not|never|no longer|avoid|except|instead of|rather than)|n't|不是|不要|而非|别)\s*(?:(?:use|by|with|the|as|to|order|用)\s*){0,2}$/i;
const NUMBER = /^[+-]?(\d+|\d{1,3}(,\d{3})+)(\.\d+)?$/;
const FORMAT_HINTS: Record<string, RegExp> = {
  email: /@/,
  uri: /:\/\//,
  date: /^\d{4}-/,
  'date-time': /^\d{4}-/,
  uuid: /-/,
  ipv4: /\./,
};

/** Full-width letters and digits, and the hyphens of word processors, become the plain ones. */
export const normalise = (text: string): string =>
  text
    .normalize('NFKC')
    .replace(/(?<=\w)[‐-–](?=\w)/g, '-')
    .replaceAll('’', "'");

const spanOf = ({ 0: text, index: from }: RegExpExecArray): Span => ({ text, from, to: from + text.length });

export const tokensOf = (text: string): Span[] => [...text.matchAll(TOKEN)].map(spanOf);

const before = (text: string, { from }: Span) => text.slice(Math.max(0, from - 40), from);

export const isNegated = (text: string, span: Span): boolean => NEGATED.test(before(text, span));

/** An ordinary word would fit a loose pattern too. */
export const looksLikeCode = ({ text }: Span): boolean => /[\d@]/.test(text) || /^[A-Z_-]{2,}$/.test(text);

export function numberIn(text: string, span: Span, { label }: Parameter): Mention[] {
  if (!NUMBER.test(span.text)) return [];
  const value = parseJson(span.text.replace(/^\+|,/g, '').replace(/^(-?)0+(?=\d)/, '$1')) as number | bigint;
  const after = text.slice(span.to, span.to + 10);
  const isWholeUnits =
    /[$€£¥]\s*$/.test(before(text, span)) ||
    /^\s*(dollar|euro|pound|yuan|usd|eur|元|块)/i.test(after) ||
    span.text.includes('.');
  const inCents = /\bcents$/.test(label) && isWholeUnits && !/^\s*(cent|分)/i.test(after);
  return [{ ...span, value: inCents ? Math.round(Number(value) * 100) : value }];
}

function optionsIn(text: string, options: Json[]): Mention[] {
  const mentions = options.flatMap((value) => {
    const words = asText(value)
      .split(/[\s_-]+/)
      .map((word) => RegExp.escape(word));
    const pattern = new RegExp(
      String.raw`(?<![\w@\-])${words.join(String.raw`[\s_\-]?`)}(?![\w@\-])`,
      asText(value).length > 2 ? 'giu' : 'gu',
    );
    return asText(value) ? [...text.matchAll(pattern)].map((match) => ({ ...spanOf(match), value })) : [];
  });
  const isWithin = (inner: Span) =>
    mentions.some((outer) => outer.from <= inner.from && inner.to <= outer.to && outer.text.length > inner.text.length);
  // "From paid to shipped" asks for shipped.
  return mentions.filter(
    (mention) => !isWithin(mention) && (mentions.length < 2 || !/(\bfrom|从)\s*$/i.test(before(text, mention))),
  );
}

/** The ways in which each word may be read as a code: as it is, in capitals, with its hyphen put back, or with the next words. */
export function spellingsIn(text: string): (Span & { value: string })[][] {
  const tokens = tokensOf(text);
  return tokens.flatMap(({ from }, index) => {
    const spans = tokens
      .slice(index, index + 3)
      .map(({ to }) => ({ text: text.slice(from, to), from, to }))
      .filter(looksLikeCode);
    const spellings = spans.flatMap((span) =>
      [...new Set([span.text, span.text.toUpperCase(), span.text.toUpperCase().replace(/^[A-Z]+(?=\d)/, '$&-')])].map(
        (value) => ({ ...span, value }),
      ),
    );
    return spellings.length ? [spellings] : [];
  });
}

/** A pattern that isn't anchored would take the neighbouring words too, unless it has a space of its own. */
export const fits = (value: string, pattern: RegExp): boolean =>
  pattern.test(value) && (!/\s/.test(value) || pattern.source.includes(' '));

/** The values that have the argument's own shape: one of its options, its pattern or its format. */
export function byShape(text: string, { options, pattern, format }: Parameter): Mention[] {
  if (options) return optionsIn(text, options);
  if (pattern)
    return spellingsIn(text).flatMap((spellings) => spellings.find(({ value }) => fits(value, pattern)) ?? []);
  const hint = FORMAT_HINTS[format ?? ''];
  return hint ? tokensOf(text).flatMap((span) => (hint.test(span.text) ? { ...span, value: span.text } : [])) : [];
}

const JOINER = String.raw`\s*(?:[:=]|\b(?:is|of|to)\b|是|为)\s*`;
const WORDS = /^(?:["“「]([^"”」]+)["”」]|'([^']+)'|([^,;。\n]+?)(?=[,;。\n]|[.!?](?:\s|$)|$))/;

/** A value that stands beside the argument's name: "note: left at the door", "account C-9", "500 cents". */
export function byLabel(text: string, parameter: Parameter): Mention[] {
  const { label, isId } = parameter;
  const words = label.split(' ').map((word) => RegExp.escape(word));
  const name = `(?:${words.join('[ _]?')}${isId && words.length > 1 ? `|${words.slice(0, -1).join('[ _]?')}` : ''})`;
  if (isFreeText(parameter)) {
    const cause = label === 'reason' ? String.raw`|\bbecause\s+(?:of\s+)?|因为|原因[是:]` : '';
    const opening = new RegExp(String.raw`\b${name}(?:\s*[:=]\s*|\s+is\s+|\s+(?=["“']))${cause}`, 'i').exec(text);
    const from = opening ? opening.index + opening[0].length : 0;
    const match = opening && WORDS.exec(text.slice(from));
    return match
      ? [{ text: match[0], from, to: from + match[0].length, value: match.slice(1).find(Boolean)?.trim() ?? '' }]
      : [];
  }
  const leads = new RegExp(String.raw`\b${name}(?:${JOINER}|\s+)[#$€£¥"']?$`, 'i');
  const trails = new RegExp(String.raw`^\s*${RegExp.escape(label.replace(/s$/, ''))}s?\b`, 'i');
  return tokensOf(text).flatMap((span) => {
    const isLed = leads.test(before(text, span));
    if (isNumeric(parameter))
      return isLed || trails.test(text.slice(span.to, span.to + 40)) ? numberIn(text, span, parameter) : [];
    if (parameter.type === 'boolean')
      return isLed && /^(true|false|yes|no)$/i.test(span.text) ? { ...span, value: /^[ty]/i.test(span.text) } : [];
    return isLed && (looksLikeCode(span) || /[:=]\s*$/.test(before(text, span))) ? { ...span, value: span.text } : [];
  });
}
