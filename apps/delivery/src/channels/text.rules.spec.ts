import * as fc from 'fast-check';
import { cut, exactJson, inBytes, inJsonBytes, inUnits, oneLine, plainText } from './text.rules.ts';

const CHARACTERS = ['a', '"', '\n', '题', 'e\u0301', '👍🏽', '👨‍👩‍👧‍👦', '🇩🇪'];
const measures = fc.constantFrom(inUnits, inBytes, inJsonBytes);

it('keeps as many whole characters as fit', async () => {
  const characters = fc.array(fc.constantFrom(...CHARACTERS), { maxLength: 40, size: 'max' });
  await fc.assert(
    fc.property(characters, fc.integer({ min: 5, max: 100 }), measures, (parts, limit, measure) => {
      const candidates = [...parts.map((_, count) => `${parts.slice(0, count).join('')}…`), parts.join('')];
      expect(cut(parts.join(''), limit, measure)).toBe(candidates.findLast((text) => measure(text) <= limit));
    }),
    { numRuns: 1000 },
  );
});

it("stays within a limit, with its link and its items' links whole", async () => {
  const text = fc.string({ unit: 'grapheme', maxLength: 80, size: 'max' });
  await fc.assert(
    fc.property(text, fc.array(text), fc.integer({ min: 60, max: 400 }), measures, (body, titles, limit, measure) => {
      const items = titles.map((title) => ({ title, link: 'https://item.example/end' }));
      const shown = plainText({ heading: 'Hi', body, items, link: 'https://own.example' }, limit, measure);
      expect(measure(shown)).toBeLessThanOrEqual(limit);
      expect(shown).toMatch(/\nhttps:\/\/own.example$/);
      expect(shown).not.toMatch(/https:\/\/item(?!.example\/end)/);
    }),
  );
});

it('shows arguments that read back the same, with nothing invisible in them', async () => {
  await fc.assert(
    fc.property(fc.string({ unit: 'binary' }), (note) => {
      expect(JSON.parse(exactJson({ note }))).toEqual({ note });
    }),
  );
  expect(exactJson(['a\u202e\u200b\u{e0041}\u0085', 2n ** 64n])).toBe(
    '[\n  "a\\u202e\\u200b\\udb40\\udc41\\u0085",\n  18446744073709551616\n]',
  );
});

it('makes one line of a title', () => {
  expect(oneLine(' a\r\nb\u2028c\0\ud800')).toBe('a b c \ufffd');
});
