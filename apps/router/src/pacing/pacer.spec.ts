import 'reflect-metadata';
import { Signals } from '@reach/counters';
import { Lifecycle } from '@reach/runtime';
import { setTimeout as delay } from 'node:timers/promises';
import { toolOf } from '../../../../test/support/revision.ts';
import { times } from '../../../../test/support/waiting.ts';
import { writeTool } from '../../../../test/support/workspace.ts';
import { Headroom } from './headroom.ts';
import { Pacer } from './pacer.ts';

it('drains the whole of a backlog that it has slowed for a lighter tenant', async () => {
  const lifecycle = new Lifecycle();
  const sleep = lifecycle.sleep.bind(lifecycle);
  let turns = 0;
  lifecycle.sleep = (ms) => ++turns && sleep(ms);
  const headroom = new Headroom(lifecycle);
  const pacer = new Pacer({ isLocal: () => true }, headroom, new Signals(), lifecycle);
  const tool = toolOf(writeTool('pay'));
  const origin = { via: 'kafka', receivedAt: Date.now() };
  const call = { caller: { tenant: 'acme', agent: 'bulk' }, origin, deadline: Date.now() + 300_000 };

  headroom.arrive('globex');
  let sent = 0;
  const objections = await Promise.all(times(3000, () => pacer.pace(tool, call, () => delay(150, sent++))));
  expect([sent, objections.filter(Boolean)]).toEqual([3000, []]);
  expect(turns).toBeGreaterThan(0);
});
