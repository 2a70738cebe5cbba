import { decide, hold, SUPERVISOR, WITH_CONSOLE } from '../support/approvals.ts';
import { answer, startBackend } from '../support/backend.ts';
import { IN_CLUSTER, startInstallation } from '../support/installation.ts';
import { times, until } from '../support/waiting.ts';
import { httpBackend, readTool, takes, tenantFiles, writeFiles, writeTool } from '../support/workspace.ts';

const owner = {
  tool: 'orders',
  arguments: { order: 'args.order' },
  require: 'body.customer == caller.user',
  unless_scope: 'anyone',
};
const ORDER = { ...takes({ order: { type: 'string' } }), resource: 'order/{order}' };
const PAYMENT = takes({ cents: { type: 'integer' }, rush: { type: 'boolean' }, card: { type: 'string' } }, []);

const files = (limit = 5000) =>
  tenantFiles({
    backends: { main: httpBackend(backend.url) },
    roles: {
      ...WITH_CONSOLE.roles,
      staff: { scopes: ['use', 'anyone', 'rush'] },
      auditor: { scopes: ['reach.audit'] },
    },
    agents: {
      ...WITH_CONSOLE.agents,
      staff: { roles: ['staff'] },
      auditor: { roles: ['auditor'] },
      reader: { roles: ['user'], actions: ['read'] },
      narrow: { roles: ['user'], domains: ['shop'] },
      watched: { roles: ['user'] },
    },
    tools: [
      readTool('orders', { ...takes({ order: { type: 'string' } }), execution: { max_retries: 0 } }),
      readTool('invoice', { ...ORDER, owner }),
      writeTool('return', { ...ORDER, owner }),
      writeTool('scrap', { ...ORDER, owner, risk_level: 'high' }),
      writeTool('pay', {
        ...PAYMENT,
        conditions: [{ require: `args.cents <= ${limit} || "anyone" in scopes`, message: 'That is too much.' }],
        argument_scopes: { rush: 'rush' },
        sensitive: ['/card'],
      }),
      writeTool('shop.buy', { conditions: ['!has(args.bad)'] }),
      writeTool('shop.fail'),
      writeTool('mail.send'),
      writeTool('noted', {
        resource: 'note/{n}',
        ...takes({ n: { type: 'integer' }, password: { type: 'string' } }, ['n']),
      }),
      writeTool('lost'),
    ],
  });

let backend, reach;
beforeAll(async () => {
  backend = await startBackend();
  backend.on('orders', ({ url }, response) => {
    const order = url.split('=')[1];
    return Number(order) ? answer(response, Number(order)) : { customer: order };
  });
  reach = await startInstallation(files(), {
    layout: ['gateway router', 'permission executor', 'permission executor'],
  });
});
afterAll(() => Promise.all([reach?.stop(), backend.close()]));

const userOf = (user, agent = 'helpdesk') => ({ agent, user, roles: ['user'] });
const outcome = async (tool, args, as) => {
  const { body } = await reach.post({ id: crypto.randomUUID(), tool, arguments: args }, as);
  return body.error?.type ?? body.status;
};
const get = async (path, as = SUPERVISOR) => (await reach.http('GET', path, { as })).body;

describe('a call', () => {
  it('must meet its conditions, and is denied by one that cannot be evaluated', async () => {
    expect((await reach.call('pay', { cents: 5001 })).error).toMatchObject({
      type: 'forbidden',
      message: 'That is too much.',
    });
    expect(await outcome('pay', {})).toBe('forbidden');
    expect([await outcome('pay', { cents: 5000 }), await outcome('pay', { cents: 9000 }, { agent: 'staff' })]).toEqual([
      'succeeded',
      'succeeded',
    ]);
    expect(backend.hits('pay').map(({ body }) => body.cents)).toEqual([5000, 9000]);
  });

  it('needs a scope for an argument that has its own, unless it leaves it out', async () => {
    expect([
      await outcome('pay', { cents: 1, rush: false }),
      await outcome('pay', { cents: 1, rush: null }),
      await outcome('pay', { cents: 1, rush: true }, { agent: 'staff' }),
    ]).toEqual(['forbidden', 'succeeded', 'succeeded']);
  });

  it("stays within its agent's actions and domains", async () => {
    expect([
      await outcome('mail.send', {}, { agent: 'reader' }),
      await outcome('orders', { order: 'a' }, { agent: 'reader' }),
      await outcome('mail.send', {}, { agent: 'narrow' }),
      await outcome('shop.buy', {}, { agent: 'narrow' }),
    ]).toEqual(['forbidden', 'succeeded', 'forbidden', 'succeeded']);
  });

  it.each(['invoice', 'return'])("reaches only its user's own resource: %s", async (tool) => {
    const asAnn = (order) => outcome(tool, { order }, userOf('ann'));
    expect(await Promise.all(['ann', 'bob', '404', '503'].map(asAnn))).toEqual([
      'succeeded',
      'forbidden',
      'forbidden',
      'unavailable',
    ]);
    expect(await outcome(tool, { order: 'bob' })).toBe('forbidden');
    expect(backend.hits(tool)).toHaveLength(1);
    expect(await outcome(tool, { order: '503' }, { agent: 'staff' })).toBe('succeeded');
  });

  it("is not put to approvers for another's resource, and its owner is looked up again on release", async () => {
    expect(await outcome('scrap', { order: 'bob' }, userOf('ann'))).toBe('forbidden');
    const progress = await hold(reach, 'scrap', { order: 'ann' }, { as: userOf('ann') });
    backend.on('orders', () => ({ customer: 'sold' }));
    await decide(reach, progress);
    expect([(await reach.result(progress.request_id, userOf('ann'))).error.type, backend.hits('scrap')]).toEqual([
      'forbidden',
      [],
    ]);
  });
});

describe('stop-loss', () => {
  const stopOf = async (user) => (await get('/v1/stops')).stops.find((stop) => stop.user === user);
  const inTurn = async (count, ...call) => {
    for (let n = 0; n < count; n++) await outcome(...call);
  };
  const held = (as) => until('the stop', async () => (await outcome('shop.buy', {}, as)) === 'awaiting_approval');

  it("puts one agent and user's writes in one domain under approval after five denials in a row", async () => {
    const as = userOf('mallory', 'watched');
    await inTurn(4, 'shop.buy', { bad: 1 }, as);
    expect(await outcome('shop.buy', {}, as)).toBe('succeeded');
    await inTurn(4, 'shop.buy', { bad: 1 }, as);
    expect(await stopOf('mallory')).toBeUndefined();
    await inTurn(1, 'shop.buy', { bad: 1 }, as);
    expect(await until('the stop', () => stopOf('mallory'))).toMatchObject({
      domain: 'shop',
      reason: '5 denials in a row',
    });
    await held(as);
    expect([await outcome('mail.send', {}, as), await outcome('shop.buy', {}, userOf('ann', 'watched'))]).toEqual([
      'succeeded',
      'succeeded',
    ]);
  });

  it("is ended by an operator's reset, after which the count begins again", async () => {
    const as = userOf('mallory', 'watched');
    expect((await reach.cli('stops', 'reset', 'watched', '--tenant', 'acme')).stdout).toContain('watched for mallory');
    await inTurn(1, 'shop.buy', { bad: 1 }, as);
    await until('writes to run again', async () => (await outcome('shop.buy', {}, as)) === 'succeeded');
    expect((await reach.http('DELETE', '/v1/stops/watched', { as: SUPERVISOR })).status).toBe(404);
  });

  it("counts the caller's own failures, but neither a backend's nor a request's copies", async () => {
    const as = userOf('clumsy', 'watched');
    backend.on('shop.fail', ({ body }, response) => answer(response, body.status));
    await Promise.all(times(12, () => outcome('shop.fail', { status: 401 }, as)));
    for (let n = 0; n < 12; n++) await reach.post({ id: 'copy', tool: 'shop.fail', arguments: { status: 422 } }, as);
    await Promise.all(times(9, () => outcome('shop.fail', { status: 422 }, as)));
    expect([await outcome('shop.buy', {}, as), await stopOf('clumsy')]).toEqual(['succeeded', undefined]);
    await Promise.all(times(11, () => outcome('shop.fail', { status: 422 }, as)));
    await held(as);
  });
});

describe('the audit', () => {
  it('says who did what for whom, by which rule, without what is sensitive', async () => {
    const as = userOf('dora');
    await reach.call('pay', { cents: 7, card: '4111' }, { as, id: 'paid', session: 's-1' });
    await reach.call('pay', { cents: 7000, card: '4111' }, { as, id: 'refused' });
    await reach.call('pay', { card: 4111 }, { as, id: 'invalid' });
    await reach.call('pya', { card: '4111' }, { as, id: 'misspelt' });
    const { records } = await get('/v1/audit?user=dora');
    expect(records.map(({ request_id: id, rule }) => `${id} ${rule}`)).toEqual([
      'misspelt unknown_tool',
      'invalid invalid_arguments',
      'refused conditions.0',
      'paid conditions',
    ]);
    expect(records.at(-1)).toMatchObject({
      kind: 'call',
      agent: 'helpdesk',
      user: 'dora',
      session: 's-1',
      tool: 'pay',
      status: 'succeeded',
      arguments: { cents: 7, card: '[redacted]' },
      revision: expect.any(String),
      time: expect.any(String),
    });
    expect(JSON.stringify(records)).not.toMatch(/"4111"|:4111/);

    const events = IN_CLUSTER
      ? await reach.kafka.read(reach.topic('audit'))
      : records.map((data) => ({ data, key: data.agent }));
    const published = () => events.map(({ data }) => data).filter(({ user }) => user === 'dora');
    await until('the audit topic', () => published().length >= 4);
    expect(published()).toEqual(expect.arrayContaining(records));
    expect(events.map(({ key }) => key)).toEqual(events.map(({ data }) => data.agent));
  });

  it('is searched by any field, and paged without a gap or a repeat', async () => {
    const since = new Date().toISOString();
    await Promise.all(times(25, (n) => reach.call('noted', { n: n % 5, password: 'x' }, { id: `n-${n}` })));
    const ids = [];
    for (let cursor = ''; cursor !== undefined;) {
      const page = await get(`/v1/audit?tool=noted&limit=7${cursor && `&cursor=${cursor}`}`);
      ids.push(...page.records.map(({ request_id: id }) => id));
      cursor = page.next;
    }
    expect(ids.sort()).toEqual(times(25, (n) => `n-${n}`).sort());
    const count = async (query) => (await get(`/v1/audit?${query}`)).records.length;
    const queries = [
      'resource=note/3',
      `since=${since}&status=succeeded&agent=helpdesk`,
      `tool=noted&until=${since}`,
      "user=' OR 1=1",
    ];
    expect(await Promise.all(queries.map(count))).toEqual([5, 25, 0, 0]);
    for (const query of ['cursor=x', 'since=yesterday', 'limit=0', 'colour=red', 'resource=%00'])
      expect((await get(`/v1/audit?${query}`)).status).toBe(400);
  });

  it("has admins' actions and an unknown's whole trail, with the backend's words for admins only", async () => {
    backend.on('lost', (_hit, response) => answer(response, 500, 'disk on fire'));
    await reach.call('lost', {}, { id: 'lost-1' });
    const resolution = { agent: 'helpdesk', request_id: 'lost-1', status: 'failed' };
    await reach.http('POST', '/v1/resolutions', { as: SUPERVISOR, body: resolution });
    for (const method of ['PUT', 'DELETE']) await reach.http(method, '/v1/disabled/tool/lost', { as: SUPERVISOR });
    const actions = async () =>
      (await get('/v1/audit?kind=admin&user=boss')).records.map(({ action }) => action).sort();
    await until('the actions', async () => (await actions()).length === 3);
    expect(await actions()).toEqual(['disable', 'enable', 'resolve']);

    await until('the resolution', async () => (await get('/v1/audit/requests/lost-1')).records.length);
    expect(JSON.stringify(await get('/v1/audit/requests/lost-1', { agent: 'auditor' }))).not.toContain('fire');
    const { stdout } = await reach.cli('explain', 'lost-1', '--tenant', 'acme');
    expect(stdout).toMatch(
      /received.*rule +auth_scopes.*attempt 1.*500.*disk on fire.*outcome.*unknown.*resolution.*failed.*boss/s,
    );
  });

  it('names the approver', async () => {
    const progress = await hold(reach, 'scrap', { order: 'x' }, { as: { agent: 'staff' } });
    const trail = () => get(`/v1/audit/requests/${progress.request_id}`);
    expect(await trail()).toMatchObject({ status: 'awaiting_approval', call: { rule: 'risk_level' } });
    await decide(reach, progress);
    await until(
      'the whole trail',
      async () => (await trail()).records.length === 2 && (await trail()).status === 'succeeded',
    );
    expect((await trail()).call).toMatchObject({
      rule: 'risk_level',
      approval: { state: 'approved', decided_by: 'boss' },
    });
  });

  it('tells a dry run which calls a new policy would judge otherwise', async () => {
    await writeFiles(`${reach.data}/draft`, files(6));
    const { stdout } = await reach.cli('apply', `${reach.data}/draft`, '--tenant', 'acme', '--dry-run');
    expect(stdout).toMatch(/paid.*allow.*deny/);
    expect(stdout).not.toMatch(/refused|n-1/);
    expect(await outcome('pay', { cents: 7 })).toBe('succeeded');
  });
});
