import { directoryOf, Revision } from '@reach/catalog';
import { TenantDefinition } from '@reach/contracts';
import { approversOf } from '../intake/approvers.rules.ts';
import { rerouted, routesTo } from './route.rules.ts';

const hook = { type: 'webhook', url: 'http://127.0.0.1/' };
const revisionWith = (more = {}) =>
  new Revision(
    'acme',
    'r',
    TenantDefinition.parse({
      settings: { roles: { supervisor: { scopes: ['reach.approve'] } } },
      backends: {},
      tools: [],
      channels: {
        channels: { a: hook, b: hook },
        people: {
          ann: { channels: ['a', 'b'], escalate_to: 'boss', roles: ['supervisor'] },
          bob: { channels: ['b'], escalate_to: 'boss' },
          boss: { channels: ['a'], escalate_to: 'ann', roles: ['supervisor'] },
          ceo: {},
        },
        groups: {
          all: { members: ['ann', 'bob'], escalate_to: 'ceo' },
          rota: { members: ['bob', 'ann'], notify: 'in_turn' },
          room: { members: ['bob'], channels: ['a'] },
        },
        ...more,
      },
    }),
  );
const shown = (routes) =>
  routes.map(({ stops }) => stops.map(({ person, channel }) => `${person}:${channel}`).join(' '));

it.each([
  ['ann', {}, ['ann:a ann:b']],
  ['ann', { escalates: true }, ['ann:a ann:b boss:a']],
  ['ann', { escalates: true, channel: 'b' }, ['ann:b boss:a']],
  ['all', {}, ['ann:a ann:b', 'bob:b']],
  ['all', { escalates: true }, ['ann:a ann:b boss:a ceo:inbox', 'bob:b']],
  ['rota', { escalates: true }, ['bob:b ann:a ann:b boss:a']],
  ['room', {}, ['room:a']],
  ['room', { escalates: true }, ['room:a bob:b boss:a ann:a ann:b']],
])('routes to %s with %j', (name, routing, routes) => {
  expect(shown(routesTo(directoryOf(revisionWith()), name, routing))).toEqual(routes);
});

it("sends a held message by today's channels", () => {
  const [{ stops }] = routesTo(directoryOf(revisionWith()), 'bob', {});
  const held = { receiver: 'bob', progress: { stops } };
  expect(rerouted(held, directoryOf(revisionWith()))).toBeUndefined();
  const moved = rerouted(held, directoryOf(revisionWith({ people: { bob: { channels: ['a'] } } })));
  expect(shown([moved.progress])).toEqual(['bob:a']);
});

it.each([
  [[], { user: 'ann' }, ['boss:a']],
  [[{ tools: ['other'], to: 'ceo' }, { to: 'ann' }], { user: 'ann' }, ['boss:a']],
  [[{ to: 'ceo' }], { user: 'ceo' }, ['ann:a ann:b', 'boss:a']],
  [[{ to: 'ceo' }], { user: 'unlisted', by: 'requester' }, ['unlisted:inbox']],
  [[], { user: 'bob', by: 'requester' }, ['bob:b']],
  [[], { scope: 'refund.approve' }, []],
])('with the approvals %j and %j asks %j', (approvals, approval, routes) => {
  expect(
    shown(
      approversOf(
        { tool: 'refund', by: 'other', scope: 'reach.approve', ...approval },
        revisionWith({ approvals }),
        () => true,
      ),
    ),
  ).toEqual(routes);
});
