import { Revision } from '@reach/catalog';
import { TenantDefinition } from '@reach/contracts';
import * as fc from 'fast-check';
import { readArguments } from './reading.rules.ts';

function toolWith(properties, required = Object.keys(properties)) {
  const manifest = { name: 't', version: '1.0.0', description: 't', category: 'read', auth_scopes: [], backend: 'b' };
  const tools = [{ ...manifest, input_schema: { type: 'object', properties, required } }];
  return new Revision('acme', 'r', TenantDefinition.parse({ settings: {}, backends: {}, tools })).tool('t');
}

const text = { type: 'string' };
const date = { ...text, format: 'date' };
const TOOLS = {
  stage: toolWith(
    { order_id: { ...text, pattern: '^A-[0-9]{6}$' }, stage: { enum: ['paid', 'shipped', 'on_hold'] }, note: text },
    ['order_id', 'stage'],
  ),
  credit: toolWith({ account: text, cents: { type: 'integer', minimum: 1, maximum: 5000 } }),
  stock: toolWith({ sku: text }),
  report: toolWith({ from: date, until: date, email: { ...text, format: 'email' } }),
  big: toolWith({ id: { type: 'integer' } }),
};
const read = (tool, said) => Object.fromEntries(readArguments(tool, said, ({ required }) => required).values);

it.each([
  ['stage', 'move a-000017 from paid to Shipped.', { order_id: ['A-000017'], stage: ['shipped'] }],
  ['stage', 'where is a000017', { order_id: ['A-000017'] }],
  ['stage', 'not A-000017, A-000018', { order_id: ['A-000018'] }],
  [
    'stage',
    'put A-000017 on hold, note: ask for Sam',
    { order_id: ['A-000017'], stage: ['on_hold'], note: ['ask for Sam'] },
  ],
  ['stage', '把A-000017改成shipped', { order_id: ['A-000017'], stage: ['shipped'] }],
  ['stage', 'A-0000171 and XA-000017 are unpaid', {}],
  ['stage', 'A-000001 or A-000002', { order_id: ['A-000001', 'A-000002'] }],
  ['credit', 'give account C-9 a credit of 500 cents', { account: ['C-9'], cents: [500] }],
  ['credit', 'credit $12.50 to acc_77', { account: ['acc_77'], cents: [1250] }],
  ['credit', 'credit account 4411 with 1,200 cents', { account: ['4411'], cents: [1200] }],
  ['credit', 'credit C-9 with -5 cents', { account: ['C-9'] }],
  ['credit', 'credit C-9 with 9000 cents', { account: ['C-9'] }],
  ['stock', 'how many SKU-12 are left?', { sku: ['SKU-12'] }],
  [
    'report',
    'until 2026-02-01, from 2026-01-01, to pat@example.com.',
    { from: ['2026-01-01'], until: ['2026-02-01'], email: ['pat@example.com'] },
  ],
  ['big', 'show 8123456789012345679', { id: [8123456789012345679n] }],
])('%s: "%s"', (tool, said, expected) => expect(read(TOOLS[tool], said)).toEqual(expected));

it('gives only values that the schema takes, whatever is said', async () => {
  const piece = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.constantFrom('A-000017', 'paid', 'note:', '$', '007', '1,000', '-0', '1.', 'cents', 'account', ' ', '"'),
  );
  await fc.assert(
    fc.property(fc.constantFrom(...Object.values(TOOLS)), fc.array(piece), (tool, pieces) => {
      const args = Object.fromEntries(
        Object.entries(read(tool, pieces.join(''))).map(([name, [value]]) => [name, value]),
      );
      expect(tool.validateInput(args).filter(({ expected }) => !expected.includes('required'))).toEqual([]);
    }),
  );
});
