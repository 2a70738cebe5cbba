import { setTimeout as delay } from 'node:timers/promises';
import { awaiting, decide, hold, SUPERVISOR, WITH_CONSOLE } from '../support/approvals.ts';
import { startBackend } from '../support/backend.ts';
import { IN_CLUSTER, startInstallation } from '../support/installation.ts';
import { times, until } from '../support/waiting.ts';
import { httpBackend, readTool, tenantFiles, writeFiles, writeTool } from '../support/workspace.ts';

const risky = (name, more = {}) => writeTool(name, { risk_level: 'high', ...more });
const ANN = { user: 'ann', roles: ['user'] };

const files = (changes = {}) =>
  tenantFiles({
    backends: { main: httpBackend(backend.url) },
    roles: { ...WITH_CONSOLE.roles, treasurer: { scopes: ['pay.approve'] } },
    agents: { console: { roles: ['supervisor', 'treasurer'], require_user: true } },
    tools: [
      ...['denied', 'raced', 'cancelled', 'contested', 'resent', 'joined', 'survivor', 'revoked'].map((name) =>
        risky(name),
      ),
      ...['moved', 'forbidden', 'reworded'].map((name) => risky(name, changes[name])),
      risky('refund', { inject: { by: 'caller.agent' }, sensitive: ['/iban'], resource: 'order/{by}' }),
      risky('serial', { resource: 'one' }),
      risky('brief', { approval: { expires: '2s' } }),
      risky('treasury', { approval: { scope: 'pay.approve' } }),
      risky('confirmed', { approval: { by: 'requester' }, inject: { hidden: '1' } }),
      readTool('secrets', { risk_level: 'high' }),
      writeTool('credit', { approval: { when: 'args.cents > 5000' } }),
    ],
  });

let backend, reach;
beforeAll(async () => {
  backend = await startBackend();
  reach = await startInstallation(files(), {
    layout: ['gateway router', 'permission', 'permission executor', 'executor'],
  });
});
afterAll(() => Promise.all([reach?.stop(), backend.close()]));

const get = async (path, as = SUPERVISOR) => (await reach.http('GET', path, { as })).body;
const cancel = async (id, as) => (await reach.call('reach.cancel', { request_id: id }, { as })).output;

it('shows exactly what will run, runs that once it is approved, and only once', async () => {
  const args = { cents: 1200, iban: 'DE02' };
  const progress = await hold(reach, 'refund', args, { as: ANN, session: 's-1' });
  expect(progress.approval).toEqual({ reason: 'refund is high risk.', by: 'other', expires_at: expect.any(String) });
  const shown = { arguments: { ...args, by: 'helpdesk' }, user: 'ann', scope: 'reach.approve', can_decide: true };
  expect((await get('/v1/approvals')).approvals).toEqual([expect.objectContaining(shown)]);
  expect(backend.hits('refund')).toEqual([]);

  expect(await decide(reach, progress)).toMatchObject({ status: 200, body: { state: 'approved', decided_by: 'boss' } });
  expect((await reach.result(progress.request_id, ANN)).status).toBe('succeeded');
  expect((await decide(reach, progress)).status).toBe(409);
  expect(backend.hits('refund').map(({ body }) => body)).toEqual([shown.arguments]);
  expect((await get('/v1/approvals')).approvals).toEqual([]);
  expect((await get(`/v1/approvals/${progress.approval_id}`)).arguments.iban).toBe('[redacted]');

  const events = IN_CLUSTER ? await reach.kafka.read(reach.topic('results')) : [{ data: progress }];
  expect(await until('the progress', () => events.find(({ data }) => data.approval_id))).toMatchObject({
    data: progress,
  });
});

it("ends a denied call with the approver's note", async () => {
  const progress = await hold(reach, 'denied');
  await decide(reach, progress, 'deny', SUPERVISOR, 'Ask for a photo first.');
  expect(await reach.result(progress.request_id)).toMatchObject({
    status: 'rejected',
    error: { type: 'approval_denied', message: expect.stringContaining('photo') },
  });
  expect([(await decide(reach, progress)).status, backend.hits('denied')]).toEqual([409, []]);
});

it('holds a high-risk read too', async () => {
  const progress = await hold(reach, 'secrets');
  await decide(reach, progress);
  expect([(await reach.result(progress.request_id)).output, backend.hits('secrets').length]).toEqual([{ ok: true }, 1]);
});

it('keeps small cases out of the way, and holds those that it cannot judge', async () => {
  const statusOf = async (args) => (await reach.post({ tool: 'credit', arguments: args })).body.status;
  expect(await Promise.all([{ cents: 5000 }, { cents: 5001 }, { cents: 'many' }, {}].map(statusOf))).toEqual([
    'succeeded',
    ...times(3, () => 'awaiting_approval'),
  ]);
});

describe('who decides', () => {
  it('is another person with the scope', async () => {
    const progress = await hold(reach, 'treasury', {}, { as: ANN });
    const treasurer = { agent: 'console', user: 'tess', roles: ['treasurer'] };
    const refused = [
      SUPERVISOR,
      {},
      { operator: true },
      { ...treasurer, user: 'ann' },
      { ...treasurer, agent: 'other' },
    ];
    for (const as of refused) expect((await decide(reach, progress, 'approve', as)).status).toBe(403);
    expect((await reach.http('GET', `/v1/approvals/${progress.approval_id}`, { as: SUPERVISOR })).status).toBe(404);
    expect((await decide(reach, progress, 'maybe', treasurer)).status).toBe(400);
    expect((await decide(reach, progress, 'approve', treasurer)).status).toBe(200);
  });

  it("is the requester if the tool says so, but never with the agent's own token", async () => {
    const progress = await hold(reach, 'confirmed', { to: 'Paris' }, { as: ANN });
    expect(progress.approval).toMatchObject({ by: 'requester' });
    expect(progress.approval.arguments).toEqual({ to: 'Paris' });
    expect((await get('/v1/approvals', ANN)).approvals).toEqual([]);
    for (const as of [ANN, SUPERVISOR, { ...ANN, agent: 'nobody' }])
      expect((await decide(reach, progress, 'approve', as)).status).toBe(403);
    expect((await decide(reach, progress, 'approve', { agent: 'console', user: 'ann' })).status).toBe(200);
    expect((await reach.result(progress.request_id, ANN)).status).toBe('succeeded');
    expect((await hold(reach, 'confirmed')).approval.by).toBe('other');
  });
});

describe('races', () => {
  it('ten simultaneous decisions make one', async () => {
    const progress = await hold(reach, 'raced');
    const answers = await Promise.all(
      times(10, (n) => decide(reach, progress, 'approve', { ...SUPERVISOR, user: `b${n}` })),
    );
    expect(answers.map(({ status }) => status).sort()).toEqual([200, ...times(9, () => 409)]);
    expect([(await reach.result(progress.request_id)).status, backend.hits('raced').length]).toEqual(['succeeded', 1]);
  });

  it('approve against deny, cancel and redelivery gives one decision, and an effect only if it won', async () => {
    const race = async (n) => {
      const progress = await hold(reach, 'contested', { n });
      const id = progress.request_id;
      const [approved, denied, withdrawal] = await Promise.all([
        delay(n * 8).then(() => decide(reach, progress)),
        delay(n % 3 ? 200 : 0).then(() => decide(reach, progress, 'deny')),
        delay(n % 2 ? 200 : 0).then(() => cancel(id)),
        reach.submit('contested', { n }, { id }),
      ]);
      const won = {
        succeeded: approved.status === 200,
        rejected: denied.status === 200,
        cancelled: withdrawal.cancelled,
      };
      expect(Object.keys(won).filter((status) => won[status])).toEqual([(await reach.result(id)).status]);
      expect(backend.hits('contested').filter(({ body }) => body.n === n)).toHaveLength(Number(won.succeeded));
    };
    await Promise.all(times(12, race));
  });

  it('approve against expiry gives one decision', async () => {
    const race = async (n) => {
      const id = await reach.submit('brief', { n });
      const find = async () =>
        (await get('/v1/approvals?state=all&limit=500')).approvals.find((one) => one.request_id === id);
      const approval = await until('the approval', find);
      await delay(Date.parse(approval.expires_at) - Date.now() + (n - 5) * 10);
      const { status } = await decide(reach, approval);
      const { error } = await reach.result(id);
      const effects = backend.hits('brief').filter(({ body }) => body.n === n).length;
      expect([status, error?.type, effects]).toEqual(
        status === 200 ? [200, undefined, 1] : [409, 'approval_expired', 0],
      );
    };
    await Promise.all(times(8, race));
  });

  it('approved writes to one resource still run one at a time', async () => {
    backend.on('serial', () => delay(20, { ok: true }));
    const held = await Promise.all(times(6, (n) => hold(reach, 'serial', { n })));
    await Promise.all(held.map((progress) => decide(reach, progress)));
    for (const { request_id: id } of held) expect((await reach.result(id)).status).toBe('succeeded');
    expect(backend.hits('serial').map(({ open }) => open)).toEqual(times(6, () => 1));
  });
});

describe('a call that waits', () => {
  it("expires by itself, and no later than its caller's deadline", async () => {
    const deadline = new Date(Date.now() + 1500).toISOString();
    const results = await Promise.all([reach.call('brief', { n: -1 }), reach.call('denied', { n: 1 }, { deadline })]);
    expect(results.map(({ error }) => error.type)).toEqual(['approval_expired', 'deadline_exceeded']);
  });

  it('is withdrawn by its own caller alone', async () => {
    const progress = await hold(reach, 'cancelled', {}, { as: ANN });
    expect(await cancel(progress.request_id, { user: 'bob', roles: ['user'] })).toBeUndefined();
    expect(await cancel(progress.request_id, ANN)).toMatchObject({ cancelled: true });
    expect((await reach.result(progress.request_id, ANN)).status).toBe('cancelled');
    expect([(await decide(reach, progress)).status, backend.hits('cancelled')]).toEqual([409, []]);
  });

  it('keeps its id: a resend gets the same approval, and other values get none', async () => {
    const send = (cents) => reach.post({ id: 'mine', tool: 'resent', arguments: { cents } });
    const first = await send(1);
    expect([(await send(1)).text, (await send(999)).status]).toEqual([first.text, 409]);
    await decide(reach, first.body);
    await reach.result('mine');
    expect([(await send(1)).body.status, backend.hits('resent').map(({ body }) => body)]).toEqual([
      'succeeded',
      [{ cents: 1 }],
    ]);
  });

  it.each([{}, { idempotency_key: 'k' }])('is joined by a repeat with %j', async (key) => {
    const before = backend.hits('joined').length;
    const send = async () => (await reach.post({ tool: 'joined', ...key })).body;
    const [first, repeat] = [await send(), await send()];
    expect(repeat).toMatchObject({ status: 'awaiting_approval', approval_id: first.approval_id });
    await decide(reach, first);
    expect(await reach.result(repeat.request_id)).toMatchObject({ status: 'succeeded', replayed: true });
    expect((await send()).status).toBe(key.idempotency_key ? 'succeeded' : 'awaiting_approval');
    expect(backend.hits('joined')).toHaveLength(before + 1);
  });

  it("is refused if its requester's tokens were revoked meanwhile", async () => {
    const progress = await hold(reach, 'revoked', {}, { as: { user: 'eve', roles: ['user'] } });
    await reach.http('POST', '/v1/revocations', { as: SUPERVISOR, body: { user: 'eve' } });
    await decide(reach, progress);
    const call = await until('the end', async () => (await get('/v1/audit?user=eve&kind=call')).records[0]);
    expect([call.status, call.rule, backend.hits('revoked')]).toEqual(['rejected', 'revocation', []]);
  });

  it("is judged by today's policy, and is not made to wait again", async () => {
    const held = await Promise.all(['moved', 'forbidden', 'reworded'].map((tool) => hold(reach, tool)));
    const changes = {
      moved: { http: { method: 'POST', path: '/elsewhere' } },
      forbidden: { conditions: ['false'] },
      reworded: { description: 'Says it better.', batch: true },
    };
    await writeFiles(reach.workspace, files(changes));
    if (IN_CLUSTER) await reach.cli('apply', reach.workspace, '--tenant', 'acme');
    await until(
      'the new policy',
      async () => (await reach.post({ id: crypto.randomUUID(), tool: 'forbidden' })).body.error,
    );
    await Promise.all(held.map((progress) => decide(reach, progress)));
    const results = await Promise.all(held.map(({ request_id: id }) => reach.result(id)));
    expect(results.map(({ status, error }) => error?.type ?? status)).toEqual([
      'approval_expired',
      'forbidden',
      'succeeded',
    ]);
    expect(['moved', 'elsewhere', 'forbidden'].flatMap(backend.hits)).toEqual([]);
  });

  it('survives a crash, and is decided from the command line', async () => {
    const progress = await hold(reach, 'survivor', { note: 'pay\u202e\u009b2J' });
    await reach.restart('permission');
    expect(await awaiting(reach, progress.request_id)).toEqual(progress);
    const { stdout } = await reach.cli('approvals', '--tenant', 'acme');
    expect(stdout).toMatch(new RegExp(`${progress.approval_id}.*\n.*\n.*survivor.*\n.*pay\\\\u202e\\\\u009b2J`));

    const boss = ['--tenant', 'acme', '--agent', 'console', '--user', 'boss', '--role', 'supervisor'];
    await until('permission to answer', async () => (await reach.http('GET', '/v1/usage')).status === 200);
    expect((await reach.cli('approvals', 'approve', progress.approval_id, ...boss)).stdout).toContain(
      'approved by boss',
    );
    expect([(await reach.result(progress.request_id)).status, backend.hits('survivor').length]).toEqual([
      'succeeded',
      1,
    ]);
  });
});
