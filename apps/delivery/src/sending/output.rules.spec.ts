import { adaptOutput } from './output.rules.ts';

const output = { id: 2n ** 64n, total: 0, paid: false, note: null, name: ' ', lines: [{ sku: 'A' }, { sku: 'B' }] };
const adapt = (adapter) =>
  adaptOutput(
    'crm',
    { domains: {}, ...adapter },
    { result: { output }, args: {}, tool: { domain: 'constructor' }, message: {} },
  );

function problemsOf(adapter) {
  try {
    return adapt(adapter);
  } catch ({ error }) {
    return error.details;
  }
}

it('keeps digits, zero and false, in fields and in text', () => {
  const text =
    '{{ result.output.id }} {{ result.output.paid }} {% for l in result.output.lines %}{{ l.sku }}{% endfor %}';
  expect(
    adapt({ mapping: { id: 'result.output.id', more: { total: 'result.output.total', text: { $text: text } } } }),
  ).toEqual({
    id: 2n ** 64n,
    more: { total: 0, text: '18446744073709551616 false AB' },
  });
});

it.each(['note', 'name', 'absent'])('names the field that "%s" leaves blank', (field) => {
  const source = `result.output.${field}`;
  expect(problemsOf({ mapping: { ok: '1', outer: { inner: source } } })).toMatchObject([{ path: '/outer/inner' }]);
  expect(problemsOf({ template: `Hello {{ ${source} }}` })).toEqual([{ path: '', expected: `a value for ${source}` }]);
  expect(adapt({ template: `{{ ${source} | default: 'none' }}{% if ${source} %}!{% endif %}` })).toBe('none');
});

it('leaves out only what the schema allows, and checks the rest against it', () => {
  const mapping = { total: 'result.output.total', note: 'result.output.note' };
  expect(adapt({ mapping, schema: { required: ['total'] } })).toEqual({ total: 0 });
  expect(
    problemsOf({ mapping, schema: { required: ['note'], properties: { total: { type: 'string' } } } }),
  ).toMatchObject([{ path: '/note' }, { path: '/total', expected: 'string' }]);
});
