import { toUnitLength } from '@reach/search';
import * as fc from 'fast-check';
import { parseTime, periodsIn } from './dates.rules.ts';
import { MemoryIndex } from './memory-index.ts';
import { rank } from './ranking.rules.ts';

const NOW = Date.UTC(2026, 5, 15);

function indexOf(memories) {
  const index = new MemoryIndex();
  memories.forEach((memory, n) =>
    index.put({ id: `${n}`, kind: 'fact', time: NOW + n, position: n, ...(memory.text ? memory : { text: memory }) }),
  );
  return index;
}
const search = (index, query, more = {}) => rank(index, { query, limit: 5, halfLifeDays: 30, ...more }, NOW);
const texts = (...args) => search(...args).map(({ memory }) => memory.text);
const vector = (...values) => toUnitLength(Float32Array.from(values));

it('finds an answer by the question before it', () => {
  const index = indexOf([
    'Bob: Lovely weather',
    'Ann: What is your dog called?',
    'Bob: Biscuit, after the colour',
    'Ann: Sweet',
  ]);
  expect(texts(index, "the name of Bob's dog").slice(0, 2)).toContain('Bob: Biscuit, after the colour');
});

it('gives unrelated facts nothing for having been told together', () => {
  expect(texts(indexOf(['Likes tea', 'Owns a boat']), 'tea')).toEqual(['Likes tea']);
});

it('finds by meaning, and puts an exact code before a vague likeness, embedded yet or not', () => {
  const car = { text: 'owns a car', vector: vector(1, 0, 0) };
  expect(
    texts(indexOf([car, { text: 'likes tea', vector: vector(0, 1, 0) }]), 'vehicle', { vector: vector(1, 0, 0) }),
  ).toEqual([car.text]);
  for (const embedded of [vector(0, 1, 0), undefined]) {
    const index = indexOf([car, { text: 'code xqzt', vector: embedded }]);
    expect(texts(index, 'xqzt', { vector: vector(0.3, 0, 1) })[0]).toBe('code xqzt');
  }
});

it('gives the same words once', () => {
  expect(texts(indexOf(['tea', 'tea', 'tea', 'green tea leaves']), 'tea', { limit: 2 })).toEqual([
    'tea',
    'green tea leaves',
  ]);
});

it('ranks after removals and additions as an index that never held the removed', async () => {
  const text = fc
    .array(fc.constantFrom('tea', 'boat', 'Oslo', 'red', '钢琴', 'why?', 'Ann:'), { minLength: 1 })
    .map((words) => words.join(' '));
  await fc.assert(
    fc.property(fc.array(fc.tuple(text, fc.boolean())), fc.array(text), text, (first, later, query) => {
      const all = [...first, ...later.map((one) => [one, true])].map(([words, stays], n) => ({
        id: `${n}`,
        kind: 'fact',
        text: words,
        time: NOW + n,
        position: n,
        stays,
      }));
      const index = indexOf(all.slice(0, first.length));
      index.keepOnly(new Set(all.filter(({ stays }) => stays).map(({ id }) => id)));
      for (const memory of all.slice(first.length)) index.put(memory);
      expect(search(index, query)).toEqual(search(indexOf(all.filter(({ stays }) => stays)), query));
    }),
  );
});

it.each([
  ['on 8 May, 2023', '2023-05-08', '2023-05-09'],
  ['May 8th 2023', '2023-05-08', '2023-05-09'],
  ['as of December 2023', '2023-12-01', '2024-01-01'],
  ['in June', '2026-06-01', '2026-07-01'],
  ['2023年5月', '2023-05-01', '2023-06-01'],
  ['during 2021', '2021-01-01', '2022-01-01'],
])('reads the period in "%s"', (query, from, to) => {
  expect(periodsIn(query, NOW)[0]).toEqual({ from: Date.parse(from), to: Date.parse(to) });
});

it('sees no date in a verb or an id', () => expect(periodsIn('May I see order 2023?', NOW)).toEqual([]));

it.each([
  '2026-05-08T13:56',
  '2026-05-08 13:56:00',
  '2026-05-08T15:56+02:00',
  '2026-05-08T13:56Z',
  '2026-05-08T13:56:00.000123Z',
])('reads the time %s', (text) => expect(parseTime(text)).toBe(Date.UTC(2026, 4, 8, 13, 56)));
