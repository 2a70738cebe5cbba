import { SchemaCompiler } from '@reach/catalog';
import * as fc from 'fast-check';
import { FORMATS, readDefinitions } from '../../../../test/support/providers.ts';
import { defineTools } from './definitions.rules.ts';

const define = (format, inputSchema, strict = true) =>
  readDefinitions(
    format,
    defineTools([{ alias: 'tool', inputSchema, manifest: { description: 'Use it.' } }], format, strict),
  )[0];
const compiler = new SchemaCompiler();
const takes = (schema) => {
  const validate = compiler.compile(schema);
  return (value) => validate(value).length === 0;
};
const object = (properties, more = {}) => ({ type: 'object', properties, ...more });
const text = { type: 'string' };

const filter = object({ field: text, all: { type: 'array', items: { $ref: '#/definitions/a~1filter' } } });

const CASES = {
  'a filter that holds filters': {
    schema: object({ where: { $ref: '#/definitions/a~1filter' } }, { definitions: { 'a/filter': filter } }),
    good: { where: { all: [{ all: [{ field: 'x' }] }] } },
    bad: { where: { field: 1 } },
  },
  'a reference to the root': {
    schema: object({ next: { $ref: '#' }, n: { type: 'integer' } }, { required: ['n'] }),
    good: { n: 1, next: { n: 2, next: { n: 3 } } },
    bad: { n: 1, next: { n: 'two' } },
  },
  'a union at the root': {
    schema: { oneOf: [object({ id: text }, { required: ['id'] }), object({ mail: text }, { required: ['mail'] })] },
    good: { mail: 'a' },
    bad: { mail: 1 },
  },
  'allOf and a reference at the root': {
    schema: {
      allOf: [{ $ref: '#/$defs/base' }, object({ b: text })],
      $defs: { base: object({ a: text }, { required: ['a'] }) },
    },
    good: { a: 'x', b: 'y' },
    bad: { b: 'y' },
  },
  'a draft-07 tuple, and nullable': {
    schema: object(
      { pair: { type: 'array', items: [text, { type: 'integer' }] }, note: { ...text, nullable: true } },
      { $schema: 'http://json-schema.org/draft-07/schema#' },
    ),
    good: { pair: ['a', 1], note: null },
    bad: { pair: [1, 1] },
  },
  'arguments named with brackets, and like keywords': {
    schema: object(
      { 'filter[id]': text, $ref: text, pattern: text },
      { required: ['filter[id]'], additionalProperties: false },
    ),
    good: { 'filter[id]': 'a', $ref: 'b', pattern: 'c' },
    bad: { 'filter[id]': 1 },
  },
  'a pattern with lookahead, and a bare array': {
    schema: object({ code: { ...text, pattern: '^(?!x)\\p{L}+$' }, list: { type: 'array' } }),
    good: { code: 'é', list: [1, 'a'] },
    bad: { list: 1 },
  },
};

describe.each(FORMATS)('%s', (format) => {
  it.each(Object.entries(CASES))('defines %s', (_, { schema: given, good, bad }) => {
    const { schema, faults } = define(format, given, false);
    expect([...faults, ...define(format, given).faults]).toEqual([]);
    expect([good, bad].map(takes(given))).toEqual([true, false]);
    expect([good, bad].map(takes(schema))).toEqual([true, false]);
  });
});

it('is strict where it can be, with null for what is optional and dropped rules in the description', () => {
  const given = object(
    { id: { ...text, maxLength: 9 }, size: { ...text, enum: ['s'] }, note: text },
    { required: ['id'] },
  );
  expect(define('openai', given)).toMatchObject({
    strict: true,
    schema: {
      properties: {
        id: { type: 'string', description: 'maxLength: 9' },
        size: { anyOf: [{ enum: ['s'] }, { type: 'null' }] },
        note: { type: ['string', 'null'] },
      },
      required: ['id', 'size', 'note'],
    },
  });
});

it.each([
  ['a free-form object', object({ labels: { type: 'object' } })],
  ['a value of any type', object({ value: {} })],
  [
    'an optional field in a union, whose null would reach the backend',
    object({ to: { anyOf: [object({ a: text }), text] } }),
  ],
  ['1001 choices', object({ zone: { ...text, enum: Array.from({ length: 1001 }, (_, n) => `${n}`) } })],
  ['eleven levels', Array.from({ length: 10 }).reduce((inner) => object({ inner }), text)],
])('is not strict with %s', (_, schema) => expect(define('openai', schema).strict).toBe(false));

it('stays small when each of 40 definitions uses the next twice', () => {
  const next = (n) => (n < 40 ? { $ref: `#/$defs/d${n}` } : text);
  const $defs = Object.fromEntries(
    Array.from({ length: 40 }, (_, n) => [`d${n}`, object({ a: next(n + 1), b: next(n + 1) })]),
  );
  for (const format of FORMATS) {
    expect(JSON.stringify(define(format, object({ top: next(0) }, { $defs })).schema).length).toBeLessThan(10_000);
  }
});

it("keeps any schema within each provider's rules, and refuses no arguments that the tool takes", async () => {
  const key = fc.constantFrom('a', 'b', 'c[]');
  const { schema, plain } = fc.letrec((tie) => {
    const some = fc.array(tie('schema'), { minLength: 1, maxLength: 2 });
    const fields = {
      type: fc.constant('object'),
      properties: fc.dictionary(key, tie('schema')),
      required: fc.uniqueArray(key, { maxLength: 1 }),
      additionalProperties: fc.boolean(),
    };
    return {
      plain: fc.record(fields, { requiredKeys: ['type', 'properties'] }),
      schema: fc.oneof(
        { maxDepth: 3 },
        fc.constantFrom({}, text, { type: 'integer', exclusiveMinimum: 0 }, { const: true }, { enum: ['x', 1] }),
        fc.constantFrom({ $ref: '#/$defs/shared' }, { $ref: '#/$defs/shared', description: 'Shared' }),
        tie('plain'),
        fc.record({ type: fc.constant('array'), items: tie('schema') }),
        ...['anyOf', 'oneOf', 'allOf'].map((keyword) => fc.record({ [keyword]: some })),
      ),
    };
  });
  const leaf = fc.constantFrom('x', 1, true, [], ['x'], {});
  const args = fc.array(fc.dictionary(key, fc.oneof(leaf, fc.dictionary(key, leaf))), { minLength: 30, maxLength: 30 });
  // The fields of a union's alternatives are merged, so one that an open alternative leaves free may gain a type.
  const root = fc.oneof(plain, fc.record({ allOf: fc.array(plain, { minLength: 1, maxLength: 2 }) }));
  await fc.assert(
    fc.property(root, schema, plain, args, (given, any, shared, values) => {
      const whole = { ...given, $defs: { shared } };
      const taken = values.filter(takes(whole));
      for (const format of ['openai', 'anthropic', 'gemini']) {
        expect([whole, { ...any, $defs: { shared } }].flatMap((one) => define(format, one).faults)).toEqual([]);
        expect(taken.filter(takes(define(format, whole, false).schema))).toEqual(taken);
      }
    }),
  );
});
