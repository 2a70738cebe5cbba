import * as fc from 'fast-check';
import { spellOut, termsOf, wordsOf } from './terms.rules.ts';

it.each([
  ['Refunded the ORDERS', 'refund order'],
  ['getHTTPResponse_code', 'get http response code'],
  ['Ｒｅｆｕｎｄ　１２', 'refund 12'],
  ['Café Zürich', 'cafe zurich'],
  ['the customer’s', 'customer'],
])('reads "%s" as "%s"', (text, plain) => expect(termsOf(text)).toEqual(termsOf(plain)));

it('splits Chinese into characters and pairs, which stop at punctuation and at other scripts', () => {
  expect(termsOf('退款R-48，发票')).toEqual(['退', '退款', '款', 'r', '48', '发', '发票', '票']);
});

it('keeps every word of a phrase, and spells out a name', () => {
  expect(wordsOf('the 退款 of orders')).toEqual(['the', '退', '款', 'of', 'order']);
  expect(spellOut('order.setStage_v2')).toBe('order set Stage v2');
});

it('gives two texts with a space between them the terms of both', async () => {
  const text = fc.string({ unit: 'grapheme' });
  await fc.assert(
    fc.property(text, text, (a, b) => void expect(termsOf(`${a} ${b}`)).toEqual([...termsOf(a), ...termsOf(b)])),
  );
});
