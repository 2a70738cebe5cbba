import { inTurns } from '../turns.ts';
import type { Subject } from './subject.ts';

/** The share of their words that two descriptions must have in common. */
const OVERLAP = 0.8;
/** These keep the time linear when thousands of descriptions are much the same. */
const MAX_RIVALS_PER_WORD = 20;
const MAX_WARNINGS = 20;

type Entry = Subject['tools'][number];

const wordsIn = (text: string): string[] =>
  text.toLowerCase().match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|(?:(?!\p{sc=Han})[\p{L}\p{N}])+/gu) ?? [];

/** Names that differ only in case, punctuation, the order of their words, or by one letter too many. */
async function* alikeNames(tools: Entry[]): AsyncGenerator<[Entry, Entry]> {
  const spelt = tools.map((entry) => {
    const words = wordsIn(entry.tool.name.replace(/(?<=[a-z])(?=[A-Z])/g, ' '));
    const letters = words.join('');
    return { entry, letters, keys: [letters, words.toSorted().join(' ')] };
  });
  const first = new Map<string, Entry>();
  for (const { entry, keys } of spelt) for (const key of keys) first.getOrInsertComputed(key, () => entry);
  for await (const { entry, letters, keys } of inTurns(spelt)) {
    const shorter = [...letters.matchAll(/[a-z]/g)].map(
      ({ index }) => letters.slice(0, index) + letters.slice(index + 1),
    );
    const other = [...keys, ...shorter]
      .map((key) => first.get(key))
      .find((one) => one && one.tool.alias !== entry.tool.alias);
    if (other) yield [entry, other];
  }
}

/** Two sets that overlap enough share one of their rarest words, so only those are looked up. */
async function* overlappingDescriptions(tools: Entry[]): AsyncGenerator<[Entry, Entry]> {
  const described = tools.map((entry) => ({ entry, words: new Set(wordsIn(entry.tool.manifest.description)) }));
  const uses = new Map<string, number>();
  for (const { words } of described) for (const word of words) uses.set(word, (uses.get(word) ?? 0) + 1);
  const byRareWord = new Map<string, typeof described>();
  for await (const one of inTurns(described)) {
    const { words } = one;
    const rarest = [...words]
      .sort((a, b) => (uses.get(a) ?? 0) - (uses.get(b) ?? 0) || (a < b ? -1 : 1))
      .slice(0, words.size - Math.ceil(OVERLAP * words.size) + 1)
      .map((word) => byRareWord.getOrInsertComputed(word, () => []));
    const rival = [...new Set(rarest.flatMap((earlier) => earlier.slice(-MAX_RIVALS_PER_WORD)))].find((other) => {
      const shared = words.intersection(other.words).size;
      return shared >= OVERLAP * (words.size + other.words.size - shared);
    });
    if (rival && rival.entry.tool.name !== one.entry.tool.name) yield [one.entry, rival.entry];
    for (const earlier of rarest) earlier.push(one);
  }
}

function warnOf(pairs: [Entry, Entry][], field: string, say: (name: string, other: string) => string): void {
  const confusable = pairs.filter((pair) => !pair.some(({ tool }) => tool.manifest.not_for.length));
  confusable.slice(0, MAX_WARNINGS).forEach(([{ tool, place }, other], index) => {
    const more = index === MAX_WARNINGS - 1 ? confusable.length - MAX_WARNINGS : 0;
    const advice = `change one, or say what it is not_for${more ? ` (and ${more} more such pairs)` : ''}`;
    place.warn([field], `${say(tool.name, other.tool.name)} at ${other.place.describe()}; ${advice}`);
  });
}

/** Warns of tools that a model could take for each other. */
export async function checkLookAlikes({ tools }: Subject): Promise<void> {
  warnOf(await Array.fromAsync(alikeNames(tools)), 'name', (name, other) => `the name "${name}" looks like "${other}"`);
  warnOf(
    await Array.fromAsync(overlappingDescriptions(tools)),
    'description',
    (name, other) => `the description of "${name}" overlaps that of "${other}"`,
  );
}
