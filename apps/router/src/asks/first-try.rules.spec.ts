import { firstTryOf } from './first-try.rules.ts';

const revision = {
  definition: { domains: { orders: { tools: ['order.*'], priority: 0 } } },
  findTool: (name) => ({ name, revision }),
};
const calling = (tool, found, more = {}) => ({
  move: { kind: 'call', calls: [{ tool }] },
  record: { candidates: found.map((name) => ({ tool: name })) },
  ...more,
});

it.each([
  ['another tool of the first domain', calling('order.list', ['order.get', 'order.list']), 'hit'],
  ['a tool of another domain', calling('refund', ['order.get', 'refund']), 'miss'],
  ['one of two tools without a domain', calling('refund', ['ship', 'refund']), 'miss'],
  ['a tool that the words did not find', calling('refund', ['order.get']), undefined],
  ['the answer to a question', calling('refund', ['refund'], { conversation: { pending: {} } }), undefined],
  ["the user's other choice", calling('refund', ['refund'], { route: { routed: 'ship', tools: ['refund'] } }), 'miss'],
])('%s', (_, decision, outcome) => expect(firstTryOf(decision, revision)).toBe(outcome));
