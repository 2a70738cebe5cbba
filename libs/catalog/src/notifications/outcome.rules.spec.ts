import { encodeEvent, TenantDefinition } from '@reach/contracts';
import { httpBackend, writeTool } from '../../../../test/support/workspace.ts';
import { Revision } from '../revision.ts';
import { rulesMatching } from './outcome.rules.ts';

const rules = {
  unknown: { status: ['unknown'] },
  settled: { on: 'resolution' },
  long: { when: 'tool.long_running' },
  money: { when: "tool.domain == 'billing' && args.amount > 100" },
  paid: { tools: ['pay'], status: ['succeeded'] },
};
const revision = new Revision(
  'acme',
  'r',
  TenantDefinition.parse({
    settings: {},
    backends: { main: httpBackend('http://127.0.0.1:1') },
    tools: [writeTool('pay'), writeTool('export', { long_running: { callback: {}, succeeded: 'true' } })],
    domains: { billing: { tools: ['pay'] } },
    channels: {
      rules: Object.fromEntries(Object.entries(rules).map(([name, rule]) => [name, { ...rule, to: 'ann' }])),
    },
  }),
);

it.each([
  [{ status: 'unknown' }, ['unknown']],
  [{ kind: 'resolution' }, ['settled']],
  [{ tool: 'export' }, ['long']],
  [{ args: { amount: 101 } }, ['money', 'paid']],
  [{ args: 'not an object', status: 'rejected' }, []],
  [{ replayed: true }, []],
  [{ service: 'router', args: { amount: 101 } }, ['paid']],
  [{ service: 'delivery', status: 'unknown' }, []],
  [{ tool: 'reach.notify', status: 'unknown' }, []],
])(
  'matches %j to %j',
  ({ tool = 'pay', kind = 'result', status = 'succeeded', args = {}, replayed, service }, names) => {
    const request = { tool, arguments: args, origin: { parent: service && { service } } };
    const event = encodeEvent(`reach.${kind}`, '', { status, replayed }, '');
    expect(rulesMatching({ request, kind, status, event }, revision).map(({ name }) => name)).toEqual(names);
  },
);
