import { loadFiles } from '../../../../test/support/loaded-workspace.ts';
import { httpBackend, readTool, takes, tenantFiles, writeTool } from '../../../../test/support/workspace.ts';

const flow = (steps, more = {}) => ({
  name: 'flow',
  version: '1.0.0',
  description: 'd',
  category: 'read',
  auth_scopes: ['use'],
  input_schema: { type: 'object' },
  steps,
  ...more,
});

async function errorsOf(flows, settings = {}) {
  const tools = [readTool('look'), writeTool('pay'), readTool('find', takes({ query: { type: 'string' } }))];
  const { findings } = await loadFiles({
    ...tenantFiles({ tools, backends: { main: httpBackend('http://127.0.0.1:9') }, ...settings }),
    'acme/flows/all.yaml': flows,
  });
  return findings
    .filter(({ severity }) => severity === 'error')
    .map(({ message }) => message)
    .join('\n');
}

const look = { tool: 'look' };

it('passes a sound flow', async () => {
  const steps = {
    a: look,
    b: { ...look, after: ['a'] },
    c: { ask: '"steps.z " + steps.a.output.x', after: ['b'], agent: 'other' },
  };
  expect(await errorsOf([flow(steps, { output: { n: 'steps.size()' }, reply: '{{ output.n }}' })])).toBe('');
});

it.each([
  [[flow({ a: { ...look, after: ['b'] }, b: { ...look, after: ['a'] } })], 'the steps form a cycle'],
  [[flow({ a: { tool: 'other' } }), flow({ a: { tool: 'flow' } }, { name: 'other' })], 'the flows form a cycle'],
  [[flow({ a: { ...look, after: ['z'] } })], 'there is no step "z"'],
  [[flow({ a: look, b: { ...look, when: 'steps.a.status == "succeeded"' } })], 'does not come before it'],
  [[flow({ a: { ...look, when: '1 +' } })], 'not a valid CEL condition'],
  [[flow({ a: { tool: 'lok' } })], 'did you mean "look"'],
  [[flow({ a: { tool: 'pay' } })], 'category must be write'],
  [[flow({ a: { tool: 'find', arguments: { qery: '"x"' } } })], /must give "query"[^]*no argument "qery"/],
  [[flow({ a: { ask: '"x"', agent: 'nobody' } })], 'there is no agent'],
  [[flow({ a: {} })], 'either tool or ask'],
  [[flow({ a: look }, { name: 'look' })], 'already defined'],
  [[flow({ a: look }, { reply: '{{ result }}' })], 'no variable "result"'],
])('finds mistake %#', async (flows, message) => expect(await errorsOf(flows)).toMatch(message));

it("wants a hosted model's key by name", async () => {
  expect(await errorsOf([], { models: { main: { provider: 'openai', model: 'm' } } })).toContain('api_key');
});
