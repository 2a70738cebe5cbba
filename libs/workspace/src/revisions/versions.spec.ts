import { SchemaCompiler } from '@reach/catalog';
import { TenantDefinition } from '@reach/contracts';
import * as fc from 'fast-check';
import { readTool, takes } from '../../../../test/support/workspace.ts';
import { inputBreaks, outputBreaks } from './breaking.rules.ts';
import { checkDraft } from './drafts.ts';
import { fingerprintsIn } from './publish.ts';

const TEXT = { type: 'string' };
const object = (properties, required = []) => ({ type: 'object', properties, required });

it.each([
  [object({ a: TEXT }), object({ a: TEXT, b: TEXT }), []],
  [object({ a: { type: 'integer', maximum: 5 } }), object({ a: { type: ['number', 'null'], maximum: 9 } }), []],
  [object({ a: TEXT }), object({ a: TEXT }, ['a']), ['the arguments: "a" is now required']],
  [object({ a: TEXT }), object({}), ['the arguments: "a" is gone']],
  [object({ a: { enum: [1, 2] } }), object({ a: { enum: [2, 3] } }), ['the arguments at /a: no longer takes 1']],
  [{ items: { maxLength: 9 } }, { items: { maxLength: 5 } }, ['the arguments at /*: maxLength was 9 and is 5']],
])('judges a change of arguments from %j to %j', (before, after, breaks) =>
  expect(inputBreaks(before, after)).toEqual(breaks),
);

it.each([
  [undefined, object({ a: TEXT }), []],
  [object({ a: TEXT }), object({ a: TEXT, b: TEXT }, ['a', 'b']), []],
  [object({ a: TEXT }), object({}), ['the output: "a" is gone']],
  [object({ a: TEXT }, ['a']), object({ a: TEXT }), ['the output: "a" may now be absent']],
  [object({ a: TEXT }), object({ a: { type: 'number' } }), ['the output at /a: type was "string" and is "number"']],
])('judges a change of output from %j to %j', (before, after, breaks) =>
  expect(outputBreaks(before, after)).toEqual(breaks),
);

it('looks into schemas that contain themselves', () => {
  const tree = (leaf) => ({ $ref: '#/$defs/node', $defs: { node: object({ leaf, next: { $ref: '#/$defs/node' } }) } });
  expect(inputBreaks(tree(TEXT), tree({ ...TEXT, description: 'new' }))).toEqual([]);
  expect(inputBreaks(tree(TEXT), tree({ ...TEXT, minLength: 1 }))).toHaveLength(1);
});

it('never calls a change safe that refuses a value which was valid', () => {
  const LEAVES = [
    {},
    TEXT,
    { ...TEXT, maxLength: 1 },
    { type: 'integer' },
    { type: 'number', minimum: 1 },
    { enum: ['a', 1] },
    { const: 1 },
    { pattern: '^a' },
  ];
  const { schema } = fc.letrec((tie) => ({
    schema: fc.oneof(
      { maxDepth: 1 },
      fc.constantFrom(...LEAVES),
      fc.record({ type: fc.constant('array'), items: tie('schema') }),
      fc.record({ anyOf: fc.array(tie('schema'), { minLength: 1, maxLength: 2 }) }),
      fc.record({
        properties: fc.record({ a: tie('schema') }),
        required: fc.subarray(['a']),
        additionalProperties: fc.constant(false),
      }),
    ),
  }));
  const values = [null, 0, 1, 1.5, 'a', 'bb', {}].flatMap((value) => [value, [value], { a: value }]);
  const compiler = new SchemaCompiler();
  return fc.assert(
    fc.property(schema, schema, (before, after) => {
      expect(inputBreaks(before, structuredClone(before))).toEqual([]);
      if (inputBreaks(before, after).length) return;
      const [was, is] = [before, after].map((one) => compiler.compile(one));
      expect(values.filter((value) => !was(value).length && is(value).length)).toEqual([]);
    }),
    { numRuns: 500 },
  );
});

const definitionOf = (version, properties, required = []) =>
  TenantDefinition.parse({
    settings: { roles: { user: { scopes: ['use'] } } },
    backends: { main: { type: 'http', url: 'http://backend.test' } },
    tools: [readTool('look', { version, ...takes(properties, required) })],
  });

it.each([
  ['2.1.0', { a: { ...TEXT, description: 'reworded' } }, undefined],
  ['2.1.0', { a: TEXT, b: TEXT }, 'published with another schema'],
  ['2.1.1', { a: TEXT, b: TEXT }, undefined],
  ['2.2.0', {}, 'needs version 3.0.0'],
  ['3.0.0', {}, undefined],
  ['2.0.9', { a: TEXT }, 'must be higher'],
  ['1.0.0', { old: TEXT }, undefined],
  ['1.0.0', { a: TEXT }, 'published with another schema'],
])('after 1.0.0 and 2.1.0, judges version %s with %j', async (version, properties, objection) => {
  const versions = {
    current: definitionOf('2.1.0', { a: TEXT }),
    published: await fingerprintsIn(definitionOf('1.0.0', { old: TEXT })),
  };
  const findings = await checkDraft('acme', definitionOf(version, properties), versions);
  expect(findings.map(({ message }) => message).join() || 'accepted').toContain(objection ?? 'accepted');
});
