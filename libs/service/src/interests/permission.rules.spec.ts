import { toolOf } from '../../../../test/support/revision.ts';
import { writeTool } from '../../../../test/support/workspace.ts';
import { concernsPermission } from './permission.rules.ts';

const concerns = (risk_level, status, decision) =>
  concernsPermission(
    { request: { tool: 'pay', deadline: 1, ...decision }, status, event: '{}' },
    toolOf(writeTool('pay', { risk_level })).revision,
  );

it('refunds a write that ends as a refused copy, since its original may have been charged before a crash', () => {
  expect(concerns('medium', 'rejected', { refusal: {} })).toBe(true);
});

it('costs no message for a write that took effect, may have, or is never charged', () => {
  const granted = { grant: {} };
  expect([
    concerns('medium', 'succeeded', granted),
    concerns('medium', 'unknown', granted),
    concerns('low', 'failed', granted),
  ]).toEqual([false, false, false]);
});
