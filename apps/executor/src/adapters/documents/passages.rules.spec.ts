import * as fc from 'fast-check';
import { passagesOf } from './passages.rules.ts';

it.each(['\n', '\r\n'])('keeps headings and lines, and sees no heading in front matter or code (%j)', (newline) => {
  const text = [
    '---',
    'title: x',
    '---',
    'Guide',
    '=====',
    'Intro',
    '',
    '### Deep ###',
    '```sh',
    '# a comment',
    '```',
    '## Next',
    'End',
  ];
  expect(passagesOf('a.md', text.join(newline))).toEqual([
    { source: 'a.md', line: 6, heading: 'Guide', text: 'Intro' },
    { source: 'a.md', line: 9, heading: 'Guide > Deep', text: '```sh\n# a comment\n```' },
    { source: 'a.md', line: 13, heading: 'Guide > Next', text: 'End' },
  ]);
});

it('loses no text, and makes no passage long', async () => {
  const piece = fc
    .tuple(fc.constantFrom('word ', 'x', '订单。', '😀', '\n', '\n\n', 'End. '), fc.nat(700))
    .map(([text, count]) => text.repeat(count));
  await fc.assert(
    fc.property(fc.array(piece, { maxLength: 8 }), (pieces) => {
      const texts = passagesOf('a.txt', pieces.join('')).map(({ text }) => text);
      expect(texts.join('').replace(/\s/g, '')).toBe(pieces.join('').replace(/\s/g, ''));
      expect(texts.filter((text) => Array.from(text).length > 1200 || !text.isWellFormed())).toEqual([]);
    }),
  );
});
