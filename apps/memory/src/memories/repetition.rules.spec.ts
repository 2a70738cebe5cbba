import { repeats } from './repetition.rules.ts';

it.each([
  ['ann said "i am allergic to peanuts"', 'I am allergic to peanuts.', true],
  ['ann said "记住我对花生过敏"', '我对花生过敏。', true],
  ['以后都用加急', '加急', true],
  ['order_id=A-1700, then order_id=A-17: succeeded', 'A-17', true],
  ['order_id=A-1700', 'A-17', false],
  ['stage=unpaid', 'paid', false],
  ["From now on I'm paying", 'M', false],
  ['大家好', '大', false],
  ['anything', '.', false],
])('"%s" repeats "%s": %s', (text, memory, expected) => expect(repeats(text, memory)).toBe(expected));
