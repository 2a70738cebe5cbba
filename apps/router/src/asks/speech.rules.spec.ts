import * as fc from 'fast-check';
import { actionIn, banIn, isInquiry, isNo, isWithdrawal, isYes, positionIn } from './speech.rules.ts';

it.each(['yes', 'Yes, please!', 'OK, go ahead.', 'y', '好的', '是的，确认。', 'ＹＥＳ'])('"%s" is a yes', (text) => {
  expect([isYes(text), isNo(text), isWithdrawal(text)]).toEqual([true, false, false]);
});

it.each([
  'yes?',
  'yes, but make it 500',
  'not ok',
  "don't do it",
  'yesterday',
  'please',
  '不是',
  '不确认',
  '可以吗',
  'ok no',
  '',
  'yes -5',
])('"%s" is no yes', (text) => expect(isYes(text)).toBe(false));

it('takes nothing for a yes that has a digit or a denial in it', async () => {
  const words = fc.array(fc.constantFrom('yes', 'ok', 'please', 'do it', '好', ',', ' '));
  await fc.assert(
    fc.property(
      words,
      fc.oneof(fc.nat().map(String), fc.constantFrom('no', 'not', "don't", '不', '别')),
      words,
      (before, word, after) => !isYes([...before, word, ...after].join(' ')),
    ),
  );
});

it.each(['never mind', 'Actually, forget it.', 'no, cancel that', "don't", '算了吧', '不用了，谢谢'])(
  '"%s" withdraws',
  (text) => {
    expect(isWithdrawal(text)).toBe(true);
  },
);

it('does not take an order to cancel something for a withdrawal', () => {
  expect(['cancel order A-000017', '取消订单'].map((text) => [isWithdrawal(text), actionIn(text)])).toEqual([
    [false, 'cancel'],
    [false, '取消'],
  ]);
});

it.each([
  ['has A-000017 shipped', true],
  ['Could you tell me where it is', true],
  ['Refund R-48213: why is it late?', true],
  ['R-48213为什么不给我退款', true],
  ['请问什么时候能退款', true],
  ['请给我退款', false],
  ['请查一下R-48213的退款', true],
  ['给订单A-000017退款5元，原因：不知道怎么坏了', false],
  ['Could you refund A-000017?', false],
  ['把订单标记为已发货，可以吗？', false],
])('"%s" inquires: %s', (text, expected) => expect(isInquiry(text)).toBe(expected));

it.each([
  ["Please don't refund A-000017.", 'refund'],
  ['先别给A-000017退款', '退款'],
  ["don't refund A-000017, refund A-000018", undefined],
  ["don't ship it but hold it", undefined],
  ["I don't see my refund", undefined],
  ['别忘了退款', undefined],
])('"%s" forbids: %s', (text, expected) => expect(banIn(text)).toBe(expected));

it.each([
  ['the first one', 0],
  ['pay the 3rd', 2],
  ['last one', -1],
  ['第二个', 1],
  ['2', undefined],
  ['first, tell me more', undefined],
])('"%s" means position %s', (text, expected) => expect(positionIn(text)).toBe(expected));
