import * as fc from 'fast-check';
import { portableAlias } from './alias.rules.ts';

it('is a name that every provider takes, and is its own alias', async () => {
  await fc.assert(
    fc.property(fc.stringMatching(/^[A-Za-z][A-Za-z0-9_.-]{0,127}$/, { size: 'max' }), (name) => {
      expect(portableAlias(name)).toMatch(/^[A-Za-z0-9_-]{1,64}$/);
      expect(portableAlias(portableAlias(name))).toBe(portableAlias(name));
    }),
  );
});

it('tells long names apart that differ only at their end', () => {
  expect(portableAlias(`${'a'.repeat(69)}1`)).not.toBe(portableAlias(`${'a'.repeat(69)}2`));
});
