import * as fc from 'fast-check';
import { SchemaCompiler } from './schema-validator.ts';

const { schema } = fc.letrec((tie) => ({
  schema: fc.oneof(
    { maxDepth: 2 },
    fc.constantFrom(
      {},
      true,
      { type: 'string' },
      { type: 'text' },
      { enum: [] },
      { enum: [1] },
      { pattern: '(' },
      { pattern: '\\_' },
      { pattern: '^a$' },
      { nullable: true },
      { id: 'x' },
      { $ref: '#/$defs/a' },
      { $ref: '#/$defs/b' },
      { $ref: 'other' },
      { exclusiveMinimum: true },
      { format: 'private' },
      { patternProperties: { '(': {} } },
    ),
    fc.record({ items: tie('schema') }),
    fc.record({ anyOf: fc.array(tie('schema'), { maxLength: 2 }) }),
    fc.record({ properties: fc.record({ pattern: tie('schema') }) }),
  ),
}));

function throws(work) {
  try {
    work();
    return false;
  } catch {
    return true;
  }
}

it('checks a schema with the same verdict as compiling it', () => {
  const compiler = new SchemaCompiler();
  return fc.assert(
    fc.property(schema, (inner) => {
      const root = { properties: { a: inner }, $defs: { a: { type: 'integer' } } };
      expect(throws(() => compiler.check(root))).toBe(throws(() => compiler.compile(root)));
    }),
  );
});
