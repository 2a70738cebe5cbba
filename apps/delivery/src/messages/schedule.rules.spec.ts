import { reachError } from '@reach/contracts';
import * as fc from 'fast-check';
import { takeAllowance } from './digest.rules.ts';
import { closed, statusOf, withReceipt } from './receipt.rules.ts';
import { claimed, nextTask, postponed, released, withFailure, withSend } from './schedule.rules.ts';

const [MINUTE, HOUR] = [60_000, 3_600_000];
const P0 = { escalation: { afterMs: 3 * MINUTE, until: 'read' } };
const [PASSING, FINAL] = [reachError('unavailable', ''), reachError('backend_error', '')];

const messageWith = (stops, more = {}) => ({
  retryForMs: 24 * HOUR,
  progress: { stops: Array.from({ length: stops }, () => ({ person: 'ann', receipts: {}, failures: 0 })) },
  ...more,
});

/** Follows a message until it rests. `answer` gives the error of an attempt, or nothing for a send. */
function follow(message, answer) {
  const attempts = [];
  for (let now = 0, task; (task = nextTask(message, now)) && attempts.length < 10_000;) {
    now = Math.max(now, task.at);
    const { stop } = task;
    const { failures } = message.progress.stops[stop];
    const error = answer(stop, now, attempts.length);
    attempts.push({ stop, now, error });
    message = error
      ? withFailure(message, stop, { error, failures, chance: 0 }, now)
      : withSend(message, stop, failures, { receipt: 'sent' }, now);
  }
  return { attempts, status: statusOf(message) };
}

it('tries a channel three times within seconds, and then the next', () => {
  const { attempts } = follow(messageWith(2), (stop) => (stop ? undefined : PASSING));
  expect(attempts.map(({ stop, now }) => [stop, now])).toEqual([
    [0, 0],
    [0, 1000],
    [0, 3000],
    [1, 3000],
  ]);
});

it('comes back to a channel that was down when the others have failed for good', () => {
  const { attempts, status } = follow(messageWith(2), (stop, now) => (stop ? FINAL : now < HOUR ? PASSING : undefined));
  expect([status, attempts.at(-1).stop]).toEqual(['sent', 0]);
});

it('gives up after a day', () => {
  const { attempts, status } = follow(messageWith(1), () => PASSING);
  expect([status, Math.floor(attempts.at(-1).now / HOUR)]).toEqual(['failed', 24]);
});

it('sends once whatever fails first, and a P0 once on each stop, three minutes apart', async () => {
  const answers = fc.array(fc.constantFrom(PASSING, FINAL, undefined), { maxLength: 20 });
  await fc.assert(
    fc.property(fc.integer({ min: 1, max: 4 }), answers, fc.boolean(), (stops, script, isP0) => {
      const { attempts } = follow(messageWith(stops, isP0 ? P0 : {}), (_stop, _now, turn) => script[turn]);
      const sends = attempts.filter(({ error }) => !error);
      const working = stops - attempts.filter(({ error }) => error === FINAL).length;
      expect(new Set(sends.map(({ stop }) => stop)).size).toBe(sends.length);
      expect(sends).toHaveLength(isP0 ? working : Math.min(1, working));
      expect(sends.slice(1).filter(({ now }, n) => now - sends[n].now < 3 * MINUTE)).toEqual([]);
    }),
  );
});

it('lets a P0, but no other, pass a channel whose queue is long or whose tool is slow', () => {
  const queued = (more) => nextTask(postponed(messageWith(2, more), 0, HOUR, true), 0);
  expect([queued(P0), queued({})]).toMatchObject([
    { stop: 1, at: 0 },
    { stop: 0, at: HOUR },
  ]);
  const called = withSend(released(claimed(messageWith(2, P0), 0, 0, 1, false)), 0, 0, { receipt: 'queued' }, 0);
  expect([nextTask(called, 1), nextTask(called, 30_000)]).toMatchObject([{ stop: 0, at: 30_000 }, { stop: 1 }]);
});

it('comes to the same status in whatever order receipts arrive', async () => {
  const receipts = fc.subarray(['sent', 'failed', 'delivered', 'read', 'acted'], { minLength: 1 });
  const shuffled = receipts.chain((some) =>
    fc.tuple(fc.constant(some), fc.shuffledSubarray(some, { minLength: some.length })),
  );
  await fc.assert(
    fc.property(shuffled, ([inOrder, arriving]) => {
      const message = arriving.reduce((one, receipt) => withReceipt(one, 0, receipt, 1), messageWith(1));
      expect(statusOf(message)).toBe(inOrder.at(-1));
    }),
  );
});

it('revokes a send that was under way when its message was closed, and starts no other', () => {
  const underWay = closed(claimed(messageWith(2, P0), 0, 0, 15_000, false), 'Over', 1);
  expect(nextTask(underWay, 1)).toBeUndefined();
  expect(nextTask(withSend(released(underWay), 0, 0, { receipt: 'sent' }, 2), 2)).toMatchObject({
    kind: 'revoke',
    stop: 0,
  });
});

it('lets five through in any hour, and holds none while there is room', async () => {
  await fc.assert(
    fc.property(fc.array(fc.nat(20 * MINUTE), { size: 'medium' }), (gaps) => {
      let [now, recent] = [0, []];
      const alone = [];
      for (const gap of gaps) {
        now += gap;
        const allowance = takeAllowance(recent, 5, now);
        const lastHour = alone.filter((at) => now - at < HOUR);
        expect(allowance.fullUntil).toBe(lastHour.length < 5 ? undefined : lastHour[0] + HOUR);
        if (!allowance.fullUntil) alone.push(now);
        recent = allowance.recent;
      }
    }),
  );
});
