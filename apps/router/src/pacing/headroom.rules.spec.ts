import { allowanceOf, isUrgent, nextRate } from './headroom.rules.ts';

const NOW = 1e6;
const heavy = { lastCallAt: NOW, lastBacklogAt: NOW, lastUrgentAt: -Infinity };
const light = { ...heavy, lastBacklogAt: -Infinity };

it('holds a backlog back only for a lighter tenant', () => {
  const rates = [[heavy], [heavy, heavy], [light, light], [heavy, light]].map((loads) => nextRate(2000, loads, 1, NOW));
  expect(rates).toEqual([undefined, undefined, undefined, 1400]);
  expect([heavy, light].map((load) => allowanceOf(load, 1400, 20, NOW))).toEqual([28, undefined]);
});

it('gives a backlog more while the process has time, and never starves it', () => {
  const after = (utilization) =>
    Array.from({ length: 100 }).reduce((rate) => nextRate(rate, [heavy, light], utilization, NOW), 2000);
  expect([after(0.2), after(1)]).toEqual([7000, 500]);
});

it('stops holding a backlog back as its deadlines near', () => {
  const origin = { via: 'kafka', receivedAt: 0 };
  expect([199, 201, 400].map((now) => isUrgent(origin, 300, now))).toEqual([false, true, true]);
  expect(allowanceOf({ ...heavy, lastUrgentAt: NOW - 1 }, 500, 20, NOW)).toBeUndefined();
});
