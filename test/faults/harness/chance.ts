import { hash } from 'node:crypto';

/** Choices that the seed decides. */
export function chanceFrom(seed: string) {
  let draws = 0;
  const fraction = () => hash('sha256', `${seed} ${draws++}`, 'buffer').readUInt32BE() / 2 ** 32;
  return {
    fraction,
    between: (low: number, high: number) => low + fraction() * (high - low),
    pick: <T>(items: T[]): T => items[Math.floor(fraction() * items.length)],
    /** One of the keys, as often as its value says. */
    weighted(weights: Record<string, number>): string {
      let left = fraction() * Object.values(weights).reduce((a, b) => a + b);
      return Object.keys(weights).find((name) => (left -= weights[name]) < 0);
    },
    shuffled: <T>(items: T[]): T[] =>
      items
        .map((item) => ({ item, place: fraction() }))
        .sort((a, b) => a.place - b.place)
        .map(({ item }) => item),
  };
}
