import * as fc from 'fast-check';
import { argumentsOf, fieldsOf, textOf, UnreadableField } from './fields.rules.ts';

const fields = fieldsOf({
  properties: { text: { type: 'string' }, id: { type: 'integer' }, on: { type: 'boolean' }, list: { type: 'array' } },
});

it('gives back the arguments that a form was filled from', async () => {
  const args = fc.record(
    {
      text: fc.string({ minLength: 1 }),
      id: fc.oneof(fc.integer(), fc.bigInt({ min: 2n ** 54n, max: 2n ** 70n })),
      on: fc.boolean(),
      list: fc.array(fc.string()),
    },
    { requiredKeys: [] },
  );
  await fc.assert(
    fc.property(args, (given) => {
      expect(
        argumentsOf(
          fields,
          fields.map((field) => textOf(field, given[field.name])),
        ),
      ).toEqual(given);
    }),
  );
});

it('refuses a number that it would have to guess at', () => {
  expect(() => argumentsOf(fields, ['', '1,000'])).toThrow(new UnreadableField('id'));
});
