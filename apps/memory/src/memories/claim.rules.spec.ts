import * as fc from 'fast-check';
import { claimOf, supersessions } from './claim.rules.ts';

function supersedes(older, newer) {
  const [first, second] = [older, newer].map((said, time) => ({
    id: `${time}`,
    time,
    claim: claimOf(...[said].flat()),
  }));
  return supersessions([], [first, second]).get('0') === '1';
}

it.each([
  ['My address is 12 Elm St.', 'Actually, my address is now 9 Oak Lane'],
  ['The shipping address is 12 Elm Street', 'The shipping address has changed to 9 Oak Lane'],
  ['My email is a@example.com', 'I changed my email to b@example.com'],
  ['Her favourite colour is blue', 'Her favourite colour is green'],
  ['I live in Berlin', 'I have moved to Lisbon'],
  ['User lives in Berlin', 'User now lives in Lisbon'],
  ['Ann works at Initech', 'Ann now works at Globex'],
  ['The meeting is on Monday', 'The meeting has been moved to Friday'],
  ['Order A-17 ships to Oslo', 'Order A-17 now ships to Bergen'],
  ['The address for order A-17 is 1 High St', 'The address for order A-17 is 2 Low St'],
  ['Phone: 555 0100', 'Phone: 555 0199'],
  ['我的收货地址是北京朝阳区', '我的收货地址改成上海浦东'],
  ['我住在北京', '我搬到上海了'],
  [
    ['Deliver to the office', 'shipping_address'],
    ['Leave it at the cabin', 'shipping_address'],
  ],
])('%j is superseded by %j', (older, newer) => expect(supersedes(older, newer)).toBe(true));

it.each([
  ['My dog is brown', 'My dog is ill'],
  ['My work email is a@example.com', 'My home email is b@example.com'],
  ['Ann lives in Berlin', 'Bob lives in Lisbon'],
  ['Ann: My name is Ann', 'Bob: My name is Bob'],
  ['Order A-17 ships to Oslo', 'Order A-18 ships to Bergen'],
  ['My address is 12 Elm Street', 'Do you know what my address is?'],
  ['The address for order A-17 is 1 High St', 'The address for order A-18 is 2 Low St'],
  [
    ['Loved the tacos', 'Mexico City'],
    ['The hotel was noisy', 'Mexico City'],
  ],
  [
    ['The roof leaks', 'home'],
    ['Has a garden', 'home'],
  ],
  ['It is late', 'It is now early'],
  [
    ['The box was wet', 'order/A-17'],
    ['The courier was rude', 'order/A-17'],
  ],
  [
    ['The status is paid', 'order/A-17'],
    ['The status is shipped', 'order/A-18'],
  ],
])('%j stands beside %j', (older, newer) => expect(supersedes(older, newer)).toBe(false));

it('leaves the latest correction current, in whatever order statements come', async () => {
  await fc.assert(
    fc.property(fc.uniqueArray(fc.nat(99), { minLength: 1 }), (times) => {
      let standing = [];
      for (const time of times) {
        const fresh = { id: `${time}`, time, claim: { topic: 't', corrects: true } };
        const successors = supersessions(standing, [fresh]);
        standing = [...standing, { ...fresh, ...fresh.claim }].filter(({ id }) => !successors.has(id));
      }
      expect(standing.map(({ time }) => time)).toEqual([Math.max(...times)]);
    }),
  );
});
