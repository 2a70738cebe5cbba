import { Revision } from '@reach/catalog';
import { reachError, TenantDefinition } from '@reach/contracts';
import * as fc from 'fast-check';
import { advance } from './advance.rules.ts';
import { isOpen, isSettled } from './run.ts';

const common = { version: '1.0.0', description: 'd', auth_scopes: [], input_schema: { type: 'object' } };
const tools = ['read', 'write'].map((category) => ({ ...common, name: category, category, backend: 'b' }));
const request = {
  id: 'r',
  caller: { tenant: 'acme', agent: 'a' },
  origin: { via: 'http', receivedAt: 0, traceparent: '', watchers: [] },
  tool: 'flow',
  arguments: {},
};

const declaredSteps = fc.array(
  fc.record({
    tool: fc.constantFrom('read', 'write'),
    after: fc.uniqueArray(fc.nat(6), { maxLength: 3 }),
    when: fc.constantFrom('true', 'true', 'true', 'false'),
    on_failure: fc.constantFrom('stop', 'continue'),
    status: fc.constantFrom('succeeded', 'succeeded', 'succeeded', 'succeeded', 'failed', 'rejected', 'unknown'),
  }),
  { minLength: 1, maxLength: 7 },
);

it('any flow, with steps ending in any order, twice, or amid a cancellation, ends once and owns up to its writes', async () => {
  await fc.assert(
    fc.property(declaredSteps, fc.array(fc.nat(9), { minLength: 7 }), (declared, choices) => {
      const steps = Object.fromEntries(
        declared.map(({ status: _, after, ...step }, n) => [
          `s${n}`,
          { ...step, after: after.filter((m) => m < n).map((m) => `s${m}`) },
        ]),
      );
      const flows = [{ ...common, name: 'flow', category: 'write', steps }];
      const revision = new Revision('acme', 'r', TenantDefinition.parse({ settings: {}, backends: {}, tools, flows }));
      const tell = (run, input) => advance(run, input, revision, 0);
      const heard = [];

      let run = tell({ request, status: 'running', steps: [], rounds: [] }, { kind: 'start' });
      while (!isSettled(run)) {
        const open = run.steps.filter(isOpen);
        for (const { name } of open)
          for (const earlier of steps[name].after)
            expect(isOpen(run.steps.find((step) => step.name === earlier))).toBe(false);
        const choice = choices[heard.length];
        const known = run.steps.length;
        if (choice === 9) run = tell(run, { kind: 'cancel' });
        const step = open[choice % open.length];
        const { status } = declared[Number(step.name.slice(1))];
        const input = {
          kind: 'ended',
          step: step.id,
          result: { status, error: status === 'succeeded' ? undefined : reachError('timeout', '') },
        };
        heard.push({ ...step, status });
        run = tell(run, input);
        expect(tell(run, input)).toBe(run);
        expect(Boolean(run.cancelled) && run.steps.slice(known).some(isOpen)).toBe(false);
      }

      const { status, effects } = JSON.parse(run.event).data;
      const acted = heard.filter((step) => step.tool === 'write' && ['succeeded', 'unknown'].includes(step.status));
      expect(effects.map(({ name }) => name).toSorted()).toEqual(acted.map(({ name }) => name).toSorted());
      expect(status === 'unknown').toBe(heard.some((step) => step.status === 'unknown'));
      expect(
        acted.length
          ? ['succeeded', 'partial', 'unknown']
          : ['succeeded', 'failed', 'rejected', 'cancelled', 'unknown'],
      ).toContain(status);
      expect(tell(run, { kind: 'cancel' })).toBe(run);
    }),
    { numRuns: 300 },
  );
});
