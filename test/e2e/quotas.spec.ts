import { decide, hold, SUPERVISOR, WITH_CONSOLE } from '../support/approvals.ts';
import { ask } from '../support/asks.ts';
import { answer, startBackend } from '../support/backend.ts';
import { IN_CLUSTER, startInstallation } from '../support/installation.ts';
import { startScriptedModel } from '../support/model.ts';
import { startProxy } from '../support/proxy.ts';
import { times, until } from '../support/waiting.ts';
import { httpBackend, readTool, tenantFiles, writeTool } from '../support/workspace.ts';

let backend, model, redis, reach;
beforeAll(async () => {
  [backend, model] = await Promise.all([startBackend(), startScriptedModel()]);
  redis = IN_CLUSTER ? await startProxy(new URL(process.env.REACH_REDIS_URL).port) : undefined;
  const backends = { main: httpBackend(backend.url) };
  const spends = { credits: 'args.amount' };
  reach = await startInstallation(
    {
      ...tenantFiles({
        backends,
        roles: WITH_CONSOLE.roles,
        agents: {
          ...WITH_CONSOLE.agents,
          careful: { roles: ['user'] },
          daily: { roles: ['user'], quotas: { calls_per_day: 3 } },
          slow: { roles: ['user'], quotas: { rate: { qps: 0.01, burst: 2 } } },
          single: { roles: ['user'], quotas: { in_flight: 1 } },
        },
        budgets: { credits: { max: 500, per: 'user', period: 'month' } },
        tools: [
          ...['credit', 'flaky'].map((name) => writeTool(name, { spends })),
          writeTool('large', { spends, risk_level: 'high' }),
          writeTool('stage', { risk_level: 'medium' }),
          ...['look', 'held'].map((name) => readTool(name)),
        ],
      }),
      ...tenantFiles({
        tenant: 'globex',
        backends,
        tools: [readTool('look')],
        quotas: { per_user: { calls_per_day: 3 }, per_session: { calls_per_day: 1 } },
      }),
      ...tenantFiles({
        tenant: 'initech',
        backends,
        tools: [readTool('look')],
        models: { main: model.settingsFor('openai-compatible', { api_key: undefined }) },
        quotas: { per_user: { model_tokens_per_day: 150 } },
      }),
    },
    {
      layout: ['gateway router memory', 'permission executor', 'permission executor'],
      env: redis ? { REACH_REDIS_URL: `redis://127.0.0.1:${redis.port}` } : {},
    },
  );
});
afterAll(async () => {
  await reach?.stop();
  await Promise.all([backend.close(), model.close(), redis?.close()]);
});

const userOf = (user, more = {}) => ({ user, roles: ['user'], ...more });
const send = async (tool, args, as, more = {}) =>
  (await reach.post({ id: crypto.randomUUID(), tool, arguments: args, ...more }, as)).body;
const summary = ({ status, error }) => error?.type ?? status;
const used = async (rule, as, query = '') =>
  (await reach.http('GET', `/v1/usage${query}`, { as })).body.usage.find((usage) => usage.rule === rule).used;
const spent = (user) => used('budgets.credits', userOf(user));

describe('a budget', () => {
  it('is exact when calls come at once and come again, and says when to come back', async () => {
    const credit = (n) =>
      reach.call('credit', { amount: 19.99, user: 'ann' }, { id: `c-${n % 40}`, as: userOf('ann') });
    const results = (await Promise.all(times(120, credit))).slice(0, 40);
    expect([backend.hits('credit').length, await spent('ann')]).toEqual([25, 499.75]);
    const errors = results.flatMap(({ error }) => error ?? []);
    expect(errors).toEqual(times(15, () => expect.objectContaining({ type: 'quota_exceeded', retryable: true })));
    expect(errors[0].retry_after_ms).toBeGreaterThan(0);

    const rest = [0.26, 0.1, 0.15, 0.01];
    for (const [index, amount] of rest.entries())
      rest[index] = summary(await send('credit', { amount }, userOf('ann')));
    expect(rest).toEqual(['quota_exceeded', 'succeeded', 'succeeded', 'quota_exceeded']);
    expect(await spent('bob')).toBe(0);
  });

  it('takes no amount that is negative, missing or larger than itself', async () => {
    const results = await Promise.all(
      [-5, undefined, 'x', 501].map((amount) => send('credit', { amount }, userOf('cy'))),
    );
    expect(results.map(({ error }) => [error.type, error.retryable])).toEqual([
      ...times(3, () => ['forbidden', false]),
      ['quota_exceeded', false],
    ]);
    expect(await spent('cy')).toBe(0);
  });

  it('gets back what had no effect, and keeps what may have had one', async () => {
    backend.on('flaky', ({ body }, response) => answer(response, body.status));
    const as = userOf('di');
    await send('flaky', { amount: 100, status: 422 }, as);
    const lost = await send('flaky', { amount: 30, status: 500 }, as);
    for (let n = 0; n < 3; n++) await send('flaky', { amount: 5, status: 200 }, as, { idempotency_key: 'di' });
    await until('the refunds', async () => (await spent('di')) === 35);
    const body = { agent: 'helpdesk', request_id: lost.request_id, status: 'failed' };
    await reach.http('POST', '/v1/resolutions', { as: SUPERVISOR, body });
    expect(await until('the last refund', async () => (await spent('di')) === 5)).toBe(true);
  });

  it('is not spent by a call whose id is taken', async () => {
    const as = userOf('hal');
    await hold(reach, 'large', { amount: 1 }, { as, id: 'taken' });
    await send('credit', { amount: 7 }, as);
    expect((await send('credit', { amount: 400 }, as, { id: 'taken' })).status).toBe(409);
    expect(await until('the refund', async () => (await spent('hal')) === 7)).toBe(true);
  });

  it('still replays a write when it is spent', async () => {
    const pay = () => send('credit', { amount: 500 }, userOf('ed'), { idempotency_key: 'ed' });
    expect([await pay(), await pay()]).toMatchObject([{ replayed: false }, { status: 'succeeded', replayed: true }]);
  });

  it('binds approved calls too, when they are released', async () => {
    const as = userOf('flo');
    const held = await Promise.all(times(2, (n) => hold(reach, 'large', { amount: 300, n }, { as })));
    expect(await spent('flo')).toBe(0);
    await Promise.all(held.map((progress) => decide(reach, progress)));
    const results = await Promise.all(held.map(({ request_id: id }) => reach.result(id, as)));
    expect([results.map(summary).sort(), await spent('flo')]).toEqual([['quota_exceeded', 'succeeded'], 300]);
  });
});

describe('quotas', () => {
  it("charge a write's copies once, and never send a granted one to approval", async () => {
    const as = { agent: 'careful' };
    const stage = (n) => send('stage', { n }, as, { id: `s-${n}`, session: 's' });
    const results = await Promise.all(times(15, (n) => stage(n % 3)));
    expect(new Set([...results, await stage(0)].map(summary))).toEqual(new Set(['succeeded']));
    for (const rule of ['limits.calls_per_minute', 'limits.writes_before_approval'])
      expect(await used(rule, as, '?session=s')).toBe(3);
    expect((await stage(3)).approval.reason).toBe('This session has made its 3 medium-risk writes.');
  });

  it('hold an agent to its calls a day and its rate, and no other agent', async () => {
    const calls = async (agent) => (await Promise.all(times(4, () => send('look', {}, { agent })))).map(summary);
    const refusals = async (agent) => (await calls(agent)).filter((type) => type === 'quota_exceeded').length;
    expect([await refusals('daily'), await refusals('slow'), await refusals('helpdesk')]).toEqual([1, 2, 0]);
    const { stdout } = await reach.cli('usage', '--tenant', 'acme', '--agent', 'daily');
    expect(stdout).toMatch(/agents.daily.quotas.calls_per_day +3 of 3, until/);
  });

  it('hold a user across agents, and a session by itself', async () => {
    const look = async (user, session, agent) =>
      (await send('look', {}, userOf(user, { tenant: 'globex', agent }), { session })).error?.message.slice(0, 12);
    expect([
      await look('ann', 'a'),
      await look('ann', 'a'),
      await look('ann', 'b'),
      await look('ann', 'a', 'other'),
      await look('ann', 'c', 'other'),
      await look('bob', 'a'),
    ]).toEqual([undefined, 'This session', undefined, undefined, 'This user ha', undefined]);
  });

  it("keep a user's asks from the model once its tokens are spent, and no other user's", async () => {
    const requests = model.says('At what?');
    const [ann, bob] = ['ann', 'bob'].map((user) => userOf(user, { tenant: 'initech' }));
    for (const tokens of [100, 200]) {
      expect((await ask(reach, 'look', { as: ann })).notices).toBeUndefined();
      await until('the charge', async () => (await used('quotas.per_user.model_tokens_per_day', ann)) === tokens);
    }
    const { notices } = await ask(reach, 'look', { as: ann });
    expect([notices[0].message, requests.length]).toEqual([expect.stringMatching(/its 150 model tokens for today/), 2]);
    await ask(reach, 'look', { as: bob });
    await until("the tenant's sum", async () => (await used('quotas.model_tokens_per_day', bob)) === 300);
  });

  it("queue an agent's calls beyond its work in flight, while others go on", async () => {
    const release = backend.hold('held');
    const ids = await Promise.all(times(3, () => reach.submit('held', {}, { as: { agent: 'single' } })));
    await backend.received('held');
    expect([(await reach.call('look')).status, backend.hits('held').length]).toEqual(['succeeded', 1]);
    release();
    for (const id of ids) expect((await reach.result(id, { agent: 'single' })).status).toBe('succeeded');
  });
});

it('losing the counters skips no approval and overspends no budget', async () => {
  const as = userOf('gus', { agent: 'careful' });
  const sent = [];
  const write = (tool, args, more) => async () => {
    const request = { id: crypto.randomUUID(), ...more };
    sent.push(() => reach.submit(tool, args, { as, ...request }));
    return summary(await send(tool, args, as, request));
  };
  const [stage, credit] = [
    write('stage', { user: 'gus' }, { session: 'g' }),
    write('credit', { amount: 200, user: 'gus' }),
  ];
  expect([await stage(), await stage(), await credit()]).toEqual(times(3, () => 'succeeded'));

  // They are in Redis in a cluster, and otherwise in the process.
  await (redis ? redis.cut() : reach.restart('permission'));
  const [stages, credits] = await Promise.all([stage, credit].map((call) => Promise.all(times(4, call))));
  expect(stages.sort()).toEqual([...times(3, () => 'awaiting_approval'), 'succeeded']);
  expect(credits.sort()).toEqual([...times(3, () => 'quota_exceeded'), 'succeeded']);

  // With the counters went the marks by which copies are known.
  await Promise.all(sent.map((again) => again()));
  const progress = await hold(reach, 'large', { amount: 1 }, { as });
  await decide(reach, progress);
  expect([(await reach.result(progress.request_id, as)).status, await spent('gus')]).toEqual(['succeeded', 401]);
  const effects = ['stage', 'credit'].map(
    (tool) => backend.hits(tool).filter(({ body }) => body.user === 'gus').length,
  );
  expect([effects, await used('limits.writes_before_approval', as, '?session=g')]).toEqual([[3, 2], 3]);
});
