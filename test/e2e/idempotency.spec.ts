import { setTimeout as delay } from 'node:timers/promises';
import { answer, startBackend } from '../support/backend.ts';
import { startInstallation } from '../support/installation.ts';
import { times, until } from '../support/waiting.ts';
import { httpBackend, takes, tenantFiles, writeTool } from '../support/workspace.ts';

const ORDER = takes({ order: { type: 'string' }, stage: { type: 'string' }, note: { type: 'string' } }, ['order']);

let backend, reach;
beforeAll(async () => {
  backend = await startBackend();
  const onOrder = { ...ORDER, resource: 'order/{order}' };
  reach = await startInstallation(
    tenantFiles({
      backends: { main: httpBackend(backend.url) },
      roles: { finance: { scopes: ['use', 'cost'] }, guest: { scopes: ['nothing'] } },
      agents: { accounting: { roles: ['finance'] }, visitor: { roles: ['guest'] } },
      tools: [
        ...['keyed', 'racing', 'refused', 'lost', 'blind', 'blind_lost'].map((name) => writeTool(name)),
        writeTool('masked', { mask: { '/cost': 'cost' } }),
        writeTool('personal', { inject: { account: 'caller.user' } }),
        writeTool('stage', { ...onOrder, execution: { idempotent: true, idempotent_key: 'order+stage' } }),
        writeTool('brief', { ...ORDER, execution: { idempotent_key: 'order', derived_key_window_ms: 3000 } }),
        writeTool('own', { ...ORDER, inject: { account: 'caller.user' }, execution: { idempotent_key: 'order' } }),
        writeTool('signed', { ...ORDER, inject: { by: 'caller.agent' }, execution: { idempotent_key: 'order' } }),
        writeTool('serial', onOrder),
        writeTool('blind_serial', onOrder),
        writeTool('held', onOrder),
        writeTool('dropped', { ...onOrder, execution: { timeout_ms: 3000 } }),
      ],
    }),
    // Calls to one resource then meet in the database, and not in one executor's queue.
    { layout: ['all', 'all'] },
  );
});
afterAll(() => Promise.all([reach?.stop(), backend.close()]));

const wireKeys = (route) => backend.hits(route).map(({ headers }) => headers['idempotency-key']);
const summary = ({ status, replayed }) => `${status}${replayed ? ' replayed' : ''}`;

describe("a caller's key", () => {
  it('maps to the first outcome, and refuses other arguments', async () => {
    backend.on('keyed', (_hit, _response, count) => ({ count }));
    const pay = (args, key = 'k-1') => reach.call('keyed', args, { idempotency_key: key });
    expect(await pay({ cents: 5 })).toMatchObject({ replayed: false, output: { count: 1 } });
    expect(await pay({ cents: 5 })).toMatchObject({ status: 'succeeded', replayed: true, output: { count: 1 } });
    expect(await pay({ cents: 6 })).toMatchObject({ status: 'rejected', error: { type: 'idempotency_conflict' } });
    expect(await pay({ cents: 5 }, 'k-2')).toMatchObject({ replayed: false, output: { count: 2 } });
    expect(new Set(wireKeys('keyed')).size).toBe(2);
  });

  it('lets one of many simultaneous calls through', async () => {
    backend.on('racing', () => delay(200, { ok: true }));
    const results = await Promise.all(times(30, () => reach.call('racing', {}, { idempotency_key: 'k' })));
    expect(results.map(summary).sort()).toEqual(['succeeded', ...times(29, () => 'succeeded replayed')]);
    expect(backend.hits('racing')).toHaveLength(1);
  });

  it('is freed by a failure with no effect, and is the same on the wire again', async () => {
    backend.on('refused', (_hit, response, count) => (count === 1 ? answer(response, 422) : { ok: true }));
    const pay = () => reach.call('refused', {}, { idempotency_key: 'k' });
    expect([summary(await pay()), summary(await pay())]).toEqual(['failed', 'succeeded']);
    expect(wireKeys('refused')).toEqual([expect.any(String), wireKeys('refused')[0]]);
  });

  it('is kept by an unknown, until an operator finds that nothing happened', async () => {
    backend.on('lost', (_hit, response, count) => (count === 1 ? answer(response, 500) : { ok: true }));
    const pay = (id) => reach.call('lost', {}, { id, idempotency_key: 'k' });
    expect([summary(await pay('lost-1')), summary(await pay('lost-2'))]).toEqual(['unknown', 'unknown replayed']);
    expect(backend.hits('lost')).toHaveLength(1);

    expect((await reach.cli('resolve', 'lost-1', 'failed', '--tenant', 'acme', '--agent', 'helpdesk')).code).toBe(0);
    expect(await reach.resolution('lost-2')).toMatchObject({ status: 'failed', by: 'operator' });
    expect(summary(await pay('lost-3'))).toBe('succeeded');
  });

  it("replays through the new caller's permission and masks", async () => {
    backend.on('masked', () => ({ id: 1, cost: 7 }));
    const pay = (agent, key) => reach.call('masked', {}, { idempotency_key: key, as: { agent } });
    expect([(await pay('accounting', 'a')).output, (await pay('helpdesk', 'a')).output]).toEqual([
      { id: 1, cost: 7 },
      { id: 1 },
    ]);
    expect([(await pay('helpdesk', 'b')).output, (await pay('accounting', 'b')).output]).toEqual([
      { id: 1 },
      { id: 1, cost: 7 },
    ]);
    expect((await pay('visitor', 'a')).error.type).toBe('forbidden');
    expect(backend.hits('masked')).toHaveLength(2);
  });

  it("never gives one user the outcome of another's write", async () => {
    const pay = (user) => reach.call('personal', {}, { idempotency_key: 'k', as: { user, roles: ['user'] } });
    await pay('u-1');
    expect((await pay('u-2')).error.type).toBe('idempotency_conflict');
  });
});

describe('a key derived from arguments', () => {
  it('stops matching once another write to the resource has succeeded', async () => {
    const results = [];
    for (const [stage, note] of [['paid', 'a'], ['paid', 'b'], ['shipped'], ['paid'], ['paid']]) {
      results.push(summary(await reach.call('stage', { order: 'A', stage, note })));
    }
    expect(results).toEqual(['succeeded', 'succeeded replayed', 'succeeded', 'succeeded', 'succeeded replayed']);
    expect(backend.hits('stage').map(({ body }) => body.stage)).toEqual(['paid', 'shipped', 'paid']);
    expect(new Set(wireKeys('stage')).size).toBe(3);
  });

  it("never gives one user the outcome of a write to another's account", async () => {
    const pay = (user) => reach.call('own', { order: 'A' }, { as: { user, roles: ['user'] } });
    await pay('u-1');
    expect(await pay('u-2')).toMatchObject({ status: 'rejected', error: { type: 'idempotency_conflict' } });
    expect(summary(await pay('u-1'))).toBe('succeeded replayed');
    expect(backend.hits('own')).toHaveLength(1);
  });

  it('matches across agents, and across users for whom the same is injected', async () => {
    const results = [];
    for (const as of [{}, { agent: 'other' }, { user: 'u-1', roles: ['user'] }])
      results.push(summary(await reach.call('signed', { order: 'A' }, { as })));
    expect(results).toEqual(['succeeded', 'succeeded replayed', 'succeeded replayed']);
  });

  it('matches for a window from the first call, which replays do not extend', async () => {
    await reach.call('brief', { order: 'A' });
    await until('the window to end', async () => !(await reach.call('brief', { order: 'A' })).replayed);
    const [first, second] = backend.hits('brief');
    expect(second.at - first.at).toBeGreaterThanOrEqual(3000);
  });
});

describe('a write with neither id nor key', () => {
  it.each(['blind', 'blind_serial'])(
    'joins an identical one that is running, but not one that has ended: %s',
    async (tool) => {
      const release = backend.hold(tool);
      const call = { tool, arguments: { order: 'A' } };
      const first = reach.post(call);
      await backend.received(tool);
      const retry = (await reach.post(call, {}, 1)).body;
      release();
      expect([summary((await first).body), summary(await reach.result(retry.request_id))]).toEqual([
        'succeeded',
        'succeeded replayed',
      ]);
      expect(backend.hits(tool)).toHaveLength(1);
      expect(summary((await reach.post(call)).body)).toBe('succeeded');
      expect(backend.hits(tool)).toHaveLength(2);
    },
  );

  it("joins its own caller's recent unknown, and nobody else's", async () => {
    backend.on('blind_lost', (_hit, response) => void response.destroy());
    const send = async (as) => summary((await reach.post({ tool: 'blind_lost' }, as)).body);
    expect([await send(), await send(), await send({ agent: 'other' })]).toEqual([
      'unknown',
      'unknown replayed',
      'unknown',
    ]);
    expect(backend.hits('blind_lost')).toHaveLength(2);
  });
});

describe('writes to one resource', () => {
  it('run one at a time, while other resources go on beside them', async () => {
    const busy = new Set();
    const overlaps = [];
    backend.on('serial', async ({ body: { order } }) => {
      if (busy.has(order)) overlaps.push(order);
      busy.add(order);
      await delay(15);
      return { freed: busy.delete(order) };
    });
    const results = await Promise.all(times(90, (n) => reach.call('serial', { order: `o-${n % 3}` })));
    expect(new Set(results.map(summary))).toEqual(new Set(['succeeded']));
    expect([backend.hits('serial').length, overlaps]).toEqual([90, []]);
    expect(Math.max(...backend.hits('serial').map(({ open }) => open))).toBeGreaterThan(1);
  });

  it('wait for one whose connection broke while the backend went on with it', async () => {
    let isBusy = false;
    backend.on('dropped', async (_hit, response, count) => {
      if (count > 1) return { isBusy };
      isBusy = true;
      response.destroy();
      isBusy = await delay(500, false);
    });
    const first = await reach.submit('dropped', { order: 'D' });
    await backend.received('dropped');
    expect((await reach.call('dropped', { order: 'D' })).output).toEqual({ isBusy: false });
    expect((await reach.result(first)).status).toBe('unknown');
  });

  it('leave the queue unsent at their deadline, or when they are cancelled', async () => {
    const release = backend.hold('held');
    const first = await reach.submit('held', { order: 'B' });
    await backend.received('held');
    const withdrawn = await reach.submit('held', { order: 'B' });
    const late = await reach.call('held', { order: 'B' }, { deadline: new Date(Date.now() + 1000).toISOString() });
    expect(late).toMatchObject({ status: 'rejected', error: { type: 'deadline_exceeded' } });

    const cancel = async (id, as) => reach.call('reach.cancel', { request_id: id }, { as });
    expect((await cancel(first, { user: 'u-9' })).error.type).toBe('not_found');
    expect((await cancel(first)).output).toMatchObject({ cancelled: false, status: 'running' });
    expect((await cancel(withdrawn)).output).toMatchObject({ cancelled: true });
    release();
    expect(await reach.result(withdrawn)).toMatchObject({ status: 'cancelled', tool: 'held' });
    expect((await reach.result(first)).status).toBe('succeeded');
    expect(backend.hits('held')).toHaveLength(1);
  });

  it('are not withdrawn by another user who guesses an id', async () => {
    await reach.call('reach.cancel', { request_id: 'guessed' }, { as: { user: 'u-9' } });
    expect((await reach.call('serial', { order: 'C' }, { id: 'guessed' })).status).toBe('succeeded');
  });
});
