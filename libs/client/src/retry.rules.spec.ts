import { Status } from '@reach/contracts';
import * as fc from 'fast-check';
import { retryInMs } from './retry.rules.ts';

const refusal = (type, more = {}) => ({ status: 'rejected', error: { type, retryable: true, ...more } });

it('never calls again after a result that may have had an effect, whatever its error says', () => {
  const statuses = Status.options.filter((status) => status !== 'rejected' && status !== 'failed');
  for (const status of [...statuses, 'running', 'awaiting_approval']) {
    expect(retryInMs({ ...refusal('unavailable'), status }, 0, 0)).toBeUndefined();
  }
});

it('does not ask a person twice, or sit out a daily quota', () => {
  expect(retryInMs(refusal('approval_expired'), 0, 0)).toBeUndefined();
  expect(retryInMs(refusal('quota_exceeded', { retry_after_ms: 3_600_000 }), 0, 0)).toBeUndefined();
  expect(retryInMs(refusal('unavailable', { retryable: false }), 0, 0)).toBeUndefined();
});

it('pauses for as long as it is asked to, and at most 5 s more', async () => {
  await fc.assert(
    fc.property(fc.nat(5000), fc.nat(2000), fc.double({ min: 0, max: 1, noNaN: true }), (asked, failures, chance) => {
      const pause = retryInMs(refusal('quota_exceeded', { retry_after_ms: asked }), failures, chance);
      expect(pause).toBeGreaterThan(asked);
      expect(pause).toBeLessThanOrEqual(asked + 5000);
    }),
  );
});
