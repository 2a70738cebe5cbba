import 'reflect-metadata';
import { BACKLOG } from './headroom.rules.ts';
import { Headroom } from './headroom.ts';

const requestOf = (tenant, agoMs = 0) => ({
  caller: { tenant },
  origin: { via: 'kafka', receivedAt: Date.now() - agoMs },
});

it('slows a backlog at once beside a lighter tenant, until its deadlines near', () => {
  const headroom = new Headroom();
  headroom.note(requestOf('globex'), Date.now() + 300_000);
  expect(headroom.allowance('acme', BACKLOG - 1)).toBeUndefined();
  expect(headroom.allowance('acme', BACKLOG)).toBeLessThan(100);
  expect(headroom.allowance('globex', 1)).toBeUndefined();

  headroom.note(requestOf('acme', 250_000), Date.now() + 50_000);
  expect(headroom.allowance('acme', BACKLOG)).toBeUndefined();
});

it('does not slow a tenant that is alone', () => {
  expect(new Headroom().allowance('acme', 10 * BACKLOG)).toBeUndefined();
});
