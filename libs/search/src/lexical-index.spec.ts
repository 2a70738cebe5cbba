import * as fc from 'fast-check';
import { best } from './fusion.rules.ts';
import { LexicalIndex } from './lexical-index.ts';

it('counts a rare word for more than a common one, and a short document for more than a long one', () => {
  const index = new LexicalIndex(['order list', 'order status with many other words', 'order status', 'refund list']);
  expect(best(index.scores('order refund'), 1)).toEqual([3]);
  expect(best(index.scores('status'), 9)).toEqual([2, 1]);
});

it('is not put off by an id in the query', () => {
  const index = new LexicalIndex(['refund status', 'order']);
  expect(index.scores('refund R-48213')).toEqual(index.scores('refund'));
});

it('scores above zero exactly the documents that share a word with the query, and never above one', async () => {
  const words = fc.array(fc.constantFrom('order', 'refund', 'constructor', 'stock', '票'));
  await fc.assert(
    fc.property(fc.array(words), words, (documents, query) => {
      const scores = [...new LexicalIndex(documents.map((one) => one.join(' '))).scores(query.join(' '))];
      expect(scores.map((score) => score > 0)).toEqual(
        documents.map((one) => one.some((word) => query.includes(word))),
      );
      expect(scores.every((score) => score >= 0 && score <= 1)).toBe(true);
    }),
  );
});

it('picks the best as a stable sort of the accepted would', async () => {
  await fc.assert(
    fc.property(fc.array(fc.integer({ min: -1, max: 5 })), fc.nat(6), (scores, limit) => {
      const accepts = (at) => at % 3 !== 1;
      const sorted = [...scores.keys()]
        .filter((at) => scores[at] > 0 && accepts(at))
        .sort((a, b) => scores[b] - scores[a]);
      expect(best(scores, limit, accepts)).toEqual(sorted.slice(0, limit));
    }),
  );
});
