import { revisionOf } from '../../../../test/support/revision.ts';
import { readTool, takes } from '../../../../test/support/workspace.ts';
import { readInstructions } from './instruction.rules.ts';

const revision = revisionOf([readTool('quote', takes({ shipping: { enum: ['express', 'standard'] } }))]);
const read = (text) => readInstructions(text, revision);

it.each([
  'From now on use express shipping.',
  'Thanks! Please always send receipts to ann@example.com',
  'Can you always reply in French?',
  'Remember that my account is K-1001.',
  'My email is ann@example.com',
  'For all my orders, use express.',
  "I'd prefer store credit",
  'Never call me at work',
  '以后都用顺丰发货',
])('"%s" only instructs', (text) => expect(read(text)).toMatchObject({ only: true, instructions: [{}] }));

it.each([
  'My order never arrived',
  'Never mind',
  'It is always late',
  'Never got my parcel',
  'Do you remember my address?',
  'Is it always this slow?',
  'Remember to refund A-17',
  'Set A-17 to returned, note: the box was torn',
  'Send everything in the cart to Oslo',
  '你记住了吗',
])('"%s" instructs nothing', (text) => expect(read(text)).toEqual({ only: false, instructions: [] }));

it.each([
  'Where is order A-17? From now on use express.',
  'Always use express, and now ship A-17',
  'My new address is 9 Oak Lane, please update the order',
  "My refund number is R-48212 and I still don't have the money",
])('"%s" instructs, and asks for more', (text) =>
  expect(read(text)).toMatchObject({ only: false, instructions: [{}] }),
);

it.each([
  ['Always use express shipping', 'From now on, standard please', true],
  ['Always send receipts to a@example.com', 'Going forward send receipts to b@example.com', true],
  ['Always ship to 12 Elm Street', 'From now on ship to 9 Oak Lane', true],
  ['Always send receipts to a@example.com', 'Always send invoices to a@example.com', false],
  ['Always use express for books', 'Always use standard for furniture', false],
  ['Always use express shipping', 'Never use standard shipping', false],
])('"%s" and "%s" are on one topic: %s', (first, second, isSame) => {
  expect(read(first).instructions[0].topic === read(second).instructions[0].topic).toBe(isSame);
});
