import { canWait, nextShare } from './headroom.rules.ts';

const NOW = 1e6;
const heavy = { waiting: 5000, lastCallAt: NOW, lastBacklogAt: NOW };
const light = { waiting: 0, lastCallAt: NOW, lastBacklogAt: -Infinity };

it('holds a backlog back only for a lighter tenant', () => {
  const shares = [[heavy], [heavy, heavy], [light, light], [heavy, light]].map((loads) => nextShare(50, loads, 1, NOW));
  expect(shares).toEqual([undefined, undefined, undefined, 35]);
});

it('gives a backlog more while the process has time, and never starves it', () => {
  const after = (utilization) =>
    Array.from({ length: 100 }).reduce((share) => nextShare(share, [heavy, light], utilization, NOW), 50);
  expect([after(0.2), after(1)]).toEqual([150, 5]);
});

it('stops holding a call back as its deadline nears', () => {
  const call = { origin: { via: 'kafka', receivedAt: 0 }, deadline: 300 };
  expect([199, 201, 400].map((now) => canWait(call, now))).toEqual([true, false, false]);
});
