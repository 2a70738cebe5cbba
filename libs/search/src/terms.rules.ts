import { stem } from 'porter2';

const STOP_WORDS = new Set(
  `a about also am an and any are as at be been being but by can could d did do does for from had has have he her him
   his i if in into is it its just ll m may me might my of on or our please re s shall she should so some such t than
   that the their them then there these they this those to us ve very was we were will with would you your
   的 了 吗 呢 吧 啊 是 我 你 您 请 和 与 在 个 一 这 那 有 想 帮`.split(/\s+/),
);

/** Scripts that are written without spaces, or that join particles to words. */
const UNSPACED = '\\p{scx=Han}\\p{scx=Hiragana}\\p{scx=Katakana}\\p{sc=Hangul}\\p{sc=Thai}';
const RUNS = new RegExp(`([[${UNSPACED}]&&[\\p{L}\\p{M}]]+)|[[\\p{L}\\p{M}]--[${UNSPACED}]]+|\\p{N}+`, 'gv');
const CAMEL_CASE = /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/gu;
const LATIN_ACCENTS = /(?<=[a-z])\p{M}+/gu;

/** A name as words: `order.setStage` is "order set Stage". */
export const spellOut = (name: string): string => name.replace(CAMEL_CASE, ' ').replace(/[_.-]+/g, ' ');

/** The words of a text in lower case, without accents. In a script without spaces, each character counts as one. */
export function wordsOf(text: string): string[] {
  return runsOf(text).flatMap(([run, unspaced]) => (unspaced ? Array.from(run) : stem(run)));
}

/** What a text is searched by: English words by their stems, Chinese by single characters and pairs of them. */
export const termsOf = (text: string): string[] => tokensOf(text).map(stem);

/** The stop words that `termsOf` leaves out, marked so that no other term equals one. */
export const fillersOf = (text: string): string[] =>
  runsOf(text)
    .flatMap(([run, unspaced]) => (unspaced ? Array.from(run) : run))
    .flatMap((word) => (STOP_WORDS.has(word) ? `~${word}` : []));

export const isFiller = (term: string): boolean => term.startsWith('~');

/** Each term of a text, with a way in which the text spells it. */
export const spellingsOf = (text: string): Map<string, string> =>
  new Map(tokensOf(text).map((token) => [stem(token), token]));

function tokensOf(text: string): string[] {
  const tokens: string[] = [];
  for (const [run, unspaced] of runsOf(text)) {
    let previous = '';
    for (const piece of unspaced ? run : [run]) {
      if (previous) tokens.push(previous + piece);
      if (!STOP_WORDS.has(piece)) tokens.push(piece);
      previous = piece;
    }
  }
  return tokens;
}

function runsOf(text: string): RegExpExecArray[] {
  const plain = text.replace(CAMEL_CASE, ' ').normalize('NFKD').toLowerCase().replace(LATIN_ACCENTS, '');
  return [...plain.normalize('NFC').matchAll(RUNS)];
}
