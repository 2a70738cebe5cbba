import { DAY_MS, MemorySettings, MIB } from '@reach/contracts';
import * as fc from 'fast-check';
import { evictions, isOverBudget } from './budget.rules.ts';

const holding = (id, more = {}) => ({ id, kind: 'fact', bytes: 10, superseded: false, uses: 0, usedAt: 0, ...more });

it('evicts history first, then reads, and a fact only once it has faded', () => {
  const holdings = [
    holding('fresh fact'),
    holding('faded fact', { usedAt: -100 * DAY_MS }),
    holding('write', { kind: 'write' }),
    holding('read', { kind: 'read' }),
    holding('history', { superseded: true }),
  ];
  expect(evictions(holdings, new Set(), MemorySettings.parse({ max_memories: 1 }), 0)).toEqual([
    'history',
    'read',
    'faded fact',
    'write',
  ]);
});

it('always ends within the budget, and keeps the memory that was just told', async () => {
  const some = fc.array(fc.record({ bytes: fc.nat(MIB / 2), uses: fc.nat(50), usedAt: fc.nat() }), {
    minLength: 1,
    maxLength: 60,
  });
  await fc.assert(
    fc.property(some, fc.integer({ min: 1, max: 40 }), (rows, most) => {
      const settings = MemorySettings.parse({ max_memories: most, max_bytes: MIB });
      const holdings = rows.map((row, n) => holding(`${n}`, row));
      const evicted = evictions(holdings, new Set(['0']), settings, 2 ** 32);
      const left = holdings.filter(({ id }) => !evicted.includes(id));
      expect(
        isOverBudget({ count: left.length, bytes: left.reduce((sum, { bytes }) => sum + bytes, 0) }, settings),
      ).toBe(false);
      expect(evicted).not.toContain('0');
    }),
  );
});
