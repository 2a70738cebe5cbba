import { startBackend } from '../support/backend.ts';
import { startInstallation } from '../support/installation.ts';
import { MEMORY_ROLES, memoryOf } from '../support/memory.ts';
import { times, until } from '../support/waiting.ts';
import { httpBackend, readTool, takes, tenantFiles, writeTool } from '../support/workspace.ts';

const text = { type: 'string' };

let backend, reach;
beforeAll(async () => {
  backend = await startBackend();
  backend.on('order', () => ({ customer_id: 'C-9001', cost_cents: 7731, city: 'Tromsø' }));
  const shop = {
    backends: { main: httpBackend(backend.url) },
    roles: { ...MEMORY_ROLES, payer: { scopes: ['pay'] }, forgetful: { scopes: ['use'] } },
    agents: { cashier: { roles: ['user', 'payer'] } },
    tools: [
      readTool('order', { ...takes({ order_id: text }), mask: { '/cost_cents': 'pay' } }),
      writeTool('refund', {
        ...takes({ order_id: text, reason: text, password: text }, ['order_id']),
        resource: 'order/{order_id}',
      }),
      readTool('weather', { examples: ['show the weather'], ...takes({}), execution: { timeout_ms: 30_000 } }),
      writeTool('payout', { ...takes({ account_id: text }), auth_scopes: ['pay'] }),
      writeTool('stall', { ...takes({ order_id: text }), execution: { timeout_ms: 200 } }),
    ],
  };
  backend.on('summaries', () => ({
    id: 'c',
    choices: [
      { index: 0, finish_reason: 'stop', message: { role: 'assistant', content: 'Looked at orders from B-100 on.' } },
    ],
  }));
  const light = { provider: 'openai-compatible', model: 'small', url: `${backend.url}/summaries`, timeout_ms: 60_000 };
  reach = await startInstallation(
    {
      ...tenantFiles(shop),
      ...tenantFiles({ ...shop, tenant: 'small', memory: { max_memories: 20 } }),
      ...tenantFiles({ ...shop, tenant: 'brief', memory: { session_idle_ms: 300, recent_idle_ms: 300 } }),
      ...tenantFiles({ ...shop, tenant: 'modelled', models: { light } }),
    },
    { layout: ['gateway router permission delivery', 'executor', 'memory', 'memory'] },
  );
});
afterAll(() => Promise.all([reach?.stop(), backend.close()]));

const newUser = (identity = {}) => memoryOf(reach, crypto.randomUUID(), identity);

describe('remember and recall', () => {
  it('finds a memory as soon as it is kept, in English and Chinese', async () => {
    const ann = newUser();
    for (const [fact, query] of [
      ['She is allergic to peanuts', 'any allergies? allergic'],
      ['Invoices go to the Oslo office', 'where do invoices go'],
      ['她女儿下个月要参加钢琴比赛', '钢琴比赛是什么时候'],
    ]) {
      const id = await ann.remember(fact);
      expect((await ann.recall(query))[0]).toMatchObject({ id, text: fact, score: expect.any(Number) });
    }
    expect(await ann.recall('volcano')).toEqual([]);
  });

  it('keeps a text whole, whatever is in it', async () => {
    const ann = newUser();
    const long = `  \0 "quoted" \\ \ud83d ${'lorem ipsum '.repeat(2000)}'; DROP TABLE -- needle\n`;
    await ann.remember(long);
    expect(await ann.texts('needle')).toEqual([long]);
  });

  it('weighs the entity and the date that a query names', async () => {
    const ann = newUser();
    await ann.remember('The box was dented', { entity: 'order/A-17', time: '2026-03-02' });
    await ann.remember('The box was wet', { entity: 'order/A-18', time: '2026-06-09T10:00:00+02:00' });
    expect((await ann.recall('the box of A-17'))[0]).toMatchObject({
      entity: 'order/A-17',
      time: '2026-03-02T00:00:00.000Z',
    });
    expect((await ann.texts('the box in March 2026'))[0]).toBe('The box was dented');
    expect((await ann.texts('the box'))[0]).toBe('The box was wet');
  });

  it('never crosses users, tenants, or from a user to the agent', async () => {
    const owners = [
      memoryOf(reach, 'same'),
      memoryOf(reach, 'same', { tenant: 'small' }),
      memoryOf(reach, 'helpdesk'),
      memoryOf(reach, undefined),
      memoryOf(reach, undefined, { agent: 'other' }),
    ];
    const ids = await Promise.all(owners.map((owner, n) => owner.remember(`locker ${n}`)));
    expect(await owners[1].forget({ id: ids[0] })).toBe(0);
    expect((await owners[2].call('reach.remember', { text: 'x', replaces: ids[0] })).error.type).toBe('not_found');
    for (const [n, owner] of owners.entries()) expect(await owner.texts('locker')).toEqual([`locker ${n}`]);
    expect(await memoryOf(reach, 'same', { agent: 'other' }).texts('locker')).toEqual(['locker 0']);
  });

  it('lets a newer statement supersede an older one, which stays as history', async () => {
    const ann = newUser();
    const old = await ann.remember('My address is 12 Elm Street');
    await ann.remember('My billing address is 1 Bank Road');
    const current = await ann.remember('My new address is 9 Oak Lane');
    await ann.remember('My address is 3 Old Row', { time: '2019-01-01' });
    expect((await ann.texts('address')).sort()).toEqual([
      'My billing address is 1 Bank Road',
      'My new address is 9 Oak Lane',
    ]);
    expect((await ann.recall('Elm', { history: true }))[0]).toMatchObject({ id: old, superseded_by: current });

    expect(await ann.forget({ id: current })).toBe(3);
    expect(await ann.texts('address', { history: true })).toEqual(['My billing address is 1 Bank Road']);

    await ann.remember('Likes the window', { replaces: await ann.remember('Likes the aisle') });
    expect(await ann.texts('likes')).toEqual(['Likes the window']);
  });

  it('keeps within the budget, and what is recalled outlasts what is not', async () => {
    const ann = newUser({ tenant: 'small' });
    await ann.remember('note treasured');
    await ann.recall('treasured');
    for (let n = 0; n < 30; n++) await ann.remember(`note n${n}x`);
    const kept = await ann.texts('note', { limit: 100 });
    expect(kept.length).toBeLessThanOrEqual(20);
    expect(kept).toEqual(expect.arrayContaining(['note treasured', 'note n29x', 'note n15x']));
    expect(kept).not.toContain('note n0x');
  });

  it.each([
    ['reach.remember', { text: ' ' }, '/text'],
    ['reach.remember', { text: 'x'.repeat(100_001) }, '/text'],
    ['reach.remember', { text: 'x', time: '02/03/2026' }, '/time'],
    ['reach.remember', { text: 'x', time: '2026-02-30' }, '/time'],
    ['reach.recall', { query: 'x', limit: 0 }, '/limit'],
    ['reach.forget', {}, 'either id'],
    ['reach.forget', { all: false }, 'either id'],
    ['reach.forget', { id: 'a', all: true }, 'either id'],
    ['reach.forget', { id: '\0' }, '/id'],
    ['reach.recall_session', {}, 'in a session'],
  ])('%s refuses bad arguments (%#)', async (tool, args, cause) => {
    const { status, error } = await newUser().call(tool, args);
    expect([status, error.type]).toEqual(['rejected', 'invalid_arguments']);
    expect(error.message).toContain(cause);
  });

  it('needs the scope reach.memory', async () => {
    expect((await newUser({ roles: ['forgetful'] }).call('reach.recall', { query: 'x' })).error.type).toBe('forbidden');
  });
});

describe('sessions', () => {
  it('writes a unit per call, once, with nothing masked or secret in it', async () => {
    const ann = newUser();
    const refund = () =>
      ann.call('refund', { order_id: 'A-17', reason: 'torn', password: 'hunter2' }, { session: 's', id: ann.as.user });
    await refund();
    await ann.sessionWith('s', 'torn');
    await refund();
    await ann.call('order', { order_id: 'A-17' }, { session: 's' });
    const { context } = await ann.sessionWith('s', 'customer_id: C-9001');
    expect(context).toContain('Tromsø');
    expect(context).not.toMatch(/7731|hunter2/);
    expect(context.match(/torn/g)).toHaveLength(1);
    expect((await ann.texts('A-17')).sort()).toEqual([
      'helpdesk called order order_id=A-17: succeeded',
      'helpdesk called refund order_id=A-17 reason=torn: succeeded',
    ]);
    expect((await memoryOf(reach, ann.as.user, { agent: 'other' }).session('s')).context).toBe('');
    expect((await newUser().session('s')).context).toBe('');
  });

  it('keeps no word of an ask that gives a secret', async () => {
    const ann = newUser();
    await ann.ask('Remember that my password is hunter2', 's');
    expect((await ann.sessionWith('s', '[redacted]')).context).not.toContain('hunter2');
    expect(await ann.texts('said hunter2')).toEqual([`${ann.as.user} said [redacted] (needs_input)`]);
  });

  it('shows a unit only to those who could have made its call', async () => {
    const cashier = newUser({ agent: 'cashier', roles: ['user', 'payer'] });
    await cashier.call('payout', { account_id: 'K-55' }, { session: 's' });
    await until('the unit', async () => (await cashier.texts('payout')).length);
    expect(await memoryOf(reach, cashier.as.user, { roles: ['user', 'payer'] }).texts('payout')).toEqual([]);
  });

  it('forgets a unit from the summary, the entities and the recent turns', async () => {
    const ann = newUser();
    await ann.call('refund', { order_id: 'A-4444', reason: 'embarrassing' }, { session: 's' });
    await ann.call('refund', { order_id: 'A-5555', reason: 'late' }, { session: 's' });
    await ann.sessionWith('s', 'late');
    await ann.sessionWith('s', 'embarrassing');
    expect(await ann.forget({ id: (await ann.recall('embarrassing'))[0].id })).toBe(1);
    const { context } = await ann.session('s', 'embarrassing refund');
    expect(context).not.toMatch(/embarrassing|4444/);
    expect(context).toContain('A-5555');
    // Both replicas have had this user's index in hand.
    for (let n = 0; n < 4; n++) expect(await ann.texts('embarrassing')).toEqual([]);
  });

  it('forgets a fact together with the ask that said it', async () => {
    const ann = newUser();
    await ann.ask('I am allergic to peanuts', 's');
    await ann.sessionWith('s', 'peanuts');
    expect(await ann.forget({ id: await ann.remember('I am allergic to peanuts.') })).toBe(2);
    expect((await ann.session('s', 'peanuts')).context).not.toContain('peanuts');
    expect(await ann.texts('peanuts', { history: true })).toEqual([]);
  });

  it('leaves a session alone when a fact of one letter is corrected', async () => {
    const ann = newUser();
    await ann.ask('From now on mark my parcels as fragile', 's');
    await ann.sessionWith('s', 'fragile');
    for (const size of ['M', 'L']) await ann.remember(size, { entity: 'shirt_size' });
    expect(await ann.texts('shirt size')).toEqual(['L']);
    expect((await ann.session('s')).context).toContain('fragile');
  });

  it("says so when an ask goes on without its session's previous turn", async () => {
    const ann = newUser();
    const release = backend.hold('weather');
    const first = ann.ask('show the weather', 's');
    await backend.received('weather', 1);
    expect((await ann.ask('zzz', 's')).notices).toMatchObject([{ type: 'memory_unavailable' }]);
    release();
    await first;
  });

  it("forgets all of one user's, for good, and nobody else's", async () => {
    const [ann, bob] = [newUser(), newUser()];
    const refund = (user) =>
      user.call('refund', { order_id: 'A-1', reason: 'cracked' }, { session: 's', id: user.as.user });
    for (const user of [ann, bob]) {
      await user.remember('cracked teapot');
      await refund(user);
      await user.sessionWith('s', 'cracked');
    }
    expect(await ann.forget({ all: true })).toBe(2);
    await refund(ann);
    await ann.call('order', { order_id: 'A-2' }, { session: 's' });
    expect((await ann.sessionWith('s', 'A-2')).context).not.toContain('cracked');
    expect(await ann.texts('cracked')).toEqual([]);
    expect(await bob.texts('cracked')).toHaveLength(2);
  });

  it('holds a write of unknown outcome as pending until it is resolved', async () => {
    const ann = newUser();
    backend.hold('stall');
    const { request_id, status } = await ann.call('stall', { order_id: 'A-3' }, { session: 's' });
    expect(status).toBe('unknown');
    await ann.sessionWith('s', 'Pending:\nstall order_id=A-3: unknown');
    const body = { agent: 'helpdesk', request_id, status: 'succeeded' };
    await reach.http('POST', '/v1/resolutions', { as: { operator: true }, body });
    expect((await ann.sessionWith('s', 'A-3: succeeded')).context).not.toContain('Pending');
    expect(await ann.texts('stall')).toEqual(['helpdesk called stall order_id=A-3: succeeded']);
  });

  it('drops the recent turns of an idle session, and keeps its summary', async () => {
    const ann = newUser({ tenant: 'brief' });
    await ann.call('order', { order_id: 'A-17' }, { session: 's' });
    const { context } = await until('the session to be archived', async () => {
      const known = await ann.session('s');
      return known.archived && !known.context.includes('Tromsø') && known;
    });
    expect(context).toContain('order order_id=A-17: succeeded');
  });

  it('has the light model summarise, and discards its words when something is forgotten', async () => {
    const ann = newUser({ tenant: 'modelled' });
    for (const order of times(14, (n) => `B-${100 + n}`))
      await ann.call('order', { order_id: order }, { session: 's' });
    await ann.sessionWith('s', 'Looked at orders from B-100 on.');
    expect(backend.hits('summaries')[0].raw).toContain('order_id=B-100');
    await ann.sessionWith('s', 'B-113');
    await ann.forget({ id: (await ann.recall('B-100'))[0].id });
    expect((await ann.session('s')).context).not.toContain('B-100');
  });
});

describe('export and erase', () => {
  const asOperator = { as: { operator: true } };
  const exported = (user: string) => reach.http('GET', `/v1/users/${encodeURIComponent(user)}`, asOperator);

  it('is for admins', async () => {
    for (const method of ['GET', 'DELETE'])
      expect((await reach.http(method, '/v1/users/u', { as: newUser().as })).status).toBe(403);
  });

  it('exports all that is held, then erases it and keeps ids, keys and statuses', async () => {
    const name = 'ann/ö?x';
    const [ann, bob, namesake] = [memoryOf(reach, name), newUser(), memoryOf(reach, name, { tenant: 'small' })];
    const args = { order_id: 'A-8', reason: 'private rash' };
    for (const user of [bob, namesake, ann]) {
      await user.remember('private diary');
      await user.call('refund', args, { session: 's', id: `r-${user.as.user}`, idempotency_key: `k-${user.as.user}` });
      await user.call('order', { order_id: 7, note: 'private mistake' });
      await user.ask('zzz private question', 's');
      await user.sessionWith('s', 'private question');
    }
    await ann.call('order', { order_id: 'A-8' });

    const { services } = JSON.parse((await reach.cli('user', 'export', name, '--tenant', 'acme')).stdout);
    expect(Object.keys(services)).toEqual(['router', 'permission', 'executor', 'memory', 'delivery', 'gateway']);
    expect(services.memory.memories.map((memory) => memory.text)).toContain('private diary');
    expect(services.memory.sessions).toMatchObject([{ session: 's', agent: 'helpdesk' }]);
    expect(services.executor.calls).toContainEqual(expect.objectContaining({ arguments: args, output: { ok: true } }));
    expect(JSON.stringify(services.router)).toContain('private question');

    const erased = await reach.cli('user', 'erase', name, '--tenant', 'acme', '--yes');
    expect(erased.stdout).toContain(`Erased ${name}.`);
    const after = await exported(name);
    expect(after.text).not.toMatch(/private|Tromsø/);
    expect(after.body.services.executor.calls).toContainEqual(
      expect.objectContaining({ request_id: `r-${name}`, status: 'succeeded' }),
    );

    const sent = backend.hits('refund').length;
    const again = await ann.call('refund', args, { idempotency_key: `k-${name}` });
    expect([again.status, again.replayed, backend.hits('refund').length]).toEqual(['succeeded', true, sent]);
    expect(await ann.texts('private')).toEqual([]);
    for (const user of [bob, namesake]) expect(await user.texts('diary')).toEqual(['private diary']);
    expect((await exported(bob.as.user)).text).toContain('private rash');
  });

  it('exports more than one answer between services can hold', async () => {
    const ann = newUser();
    const ids = await Promise.all(times(30, (n) => ann.remember(`${n} ${'long '.repeat(19_000)}`)));
    const { services } = (await exported(ann.as.user)).body;
    expect(services.memory.memories.map(({ id }) => id).sort()).toEqual(ids.sort());
    expect(services.executor.calls).toHaveLength(30);
  });

  it('says so while a request is in flight, and erases it once it has ended', async () => {
    const ann = newUser();
    const erase = async () => (await reach.http('DELETE', `/v1/users/${ann.as.user}`, asOperator)).body;
    const sent = backend.hits('refund').length;
    const release = backend.hold('refund');
    const refund = ann.call('refund', { order_id: 'A-9', reason: 'private' }, { session: 's' });
    await backend.received('refund', sent + 1);
    expect((await erase()).complete).toBe(false);
    release();
    expect((await refund).status).toBe('succeeded');
    expect((await erase()).complete).toBe(true);
    expect((await exported(ann.as.user)).text).not.toContain('private');
  });
});
