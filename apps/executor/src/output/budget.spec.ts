import { Revision } from '@reach/catalog';
import { KIB, TenantDefinition } from '@reach/contracts';
import { readTool } from '../../../../test/support/workspace.ts';
import { bytesOf } from './budget.rules.ts';
import { present } from './output.rules.ts';

const ASK = { via: 'service', parent: { service: 'router', id: 'run', readByModel: true } };
const FLOW = { via: 'service', parent: { service: 'router', id: 'run' } };

function presented(output, origin, more = {}, settings = {}) {
  const definition = TenantDefinition.parse({ settings, backends: {}, tools: [readTool('t', more)] });
  const tool = new Revision('acme', '', definition).tool('t');
  return present(tool, { status: 'succeeded', output }, { id: 'r', origin, grant: { masks: [] } });
}

it.each([
  [{ via: 'kafka' }, 256],
  [{ via: 'http' }, 256],
  [{ via: 'mcp' }, 16],
  [ASK, 16],
])('cuts an output for %j to %i KiB', (origin, kib) => {
  expect(bytesOf(presented('x'.repeat(300 * KIB), origin).output)).toBe(kib * KIB);
});

it("gives a flow's step the whole output or none of it", () => {
  const viewed = { view: { last: { '/': 1 } } };
  expect([ASK, FLOW].map((origin) => presented([1, 2], origin, viewed).output)).toEqual([[2], [1, 2]]);
  expect(presented('x'.repeat(300 * KIB), FLOW)).toEqual({
    status: 'succeeded',
    omitted: [expect.objectContaining({ path: '', reason: 'too_large' })],
  });
});

it("applies the tenant's token budget to a tool without one", () => {
  const words = 'word '.repeat(500);
  const cuts = (more) => presented(words, { via: 'http' }, more, { max_output_tokens: 100 }).omitted?.length ?? 0;
  expect([cuts({}), cuts({ view: { max_tokens: 1000 } })]).toEqual([1, 0]);
});
