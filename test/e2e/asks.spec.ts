import { ask, conversation, submitAsk } from '../support/asks.ts';
import { answer, startBackend } from '../support/backend.ts';
import { IN_CLUSTER, startInstallation } from '../support/installation.ts';
import { until } from '../support/waiting.ts';
import { httpBackend, readTool, takes, tenantFiles, writeTool } from '../support/workspace.ts';

const order_id = { type: 'string', pattern: '^A-[0-9]{6}$' };
const AUDITOR = { agent: 'auditor' };
const INVOICES = [
  { id: 'INV-71', issued: '2026-02-10' },
  { id: 'INV-72', issued: '2026-03-10' },
];

let backend, reach;
beforeAll(async () => {
  backend = await startBackend();
  backend.on('order.get', ({ url }, response) =>
    url.includes('A-000404') ? answer(response, 404) : { status: 'shipped', cost: 3 },
  );
  backend.on('invoice.list', () => ({ invoices: INVOICES }));
  reach = await startInstallation(
    tenantFiles({
      backends: { main: httpBackend(backend.url) },
      roles: { audit: { scopes: ['reach.audit', 'reach.approve'] }, remember: { scopes: ['reach.memory'] } },
      agents: {
        auditor: { roles: ['audit'] },
        forgetful: { roles: ['user', 'remember'] },
        sparing: { roles: ['user'], quotas: { calls_per_day: 6 } },
      },
      tools: [
        readTool('order.get', {
          description: 'Use when someone asks where an order is or what state it is in.',
          examples: ['where is my parcel', '订单到哪了'],
          mask: { '/cost': 'reach.audit' },
          ...takes({ order_id }),
        }),
        writeTool('order.set_stage', {
          description: 'Use when someone wants an order marked packed, shipped or returned.',
          reply: '{{ args.order_id }} is now {{ args.stage }}.',
          ...takes({ order_id, stage: { type: 'string', enum: ['packed', 'shipped', 'returned'] } }),
        }),
        writeTool('payment.refund', {
          description: 'Use to pay an order back in full.',
          risk_level: 'high',
          ...takes({ order_id: { type: 'string' } }),
        }),
        readTool('invoice.list', {
          description: "Use to list a customer's invoices.",
          examples: ['show my invoices'],
          ...takes({}),
        }),
        writeTool('invoice.resend', {
          description: 'Use to send an invoice again by email.',
          reply: '{{ output.missing }}',
          ...takes({ invoice_id: { type: 'string' }, email: { type: 'string', format: 'email' } }),
        }),
      ],
    }),
  );
});
afterAll(() => Promise.all([reach?.stop(), backend.close()]));

const writesTo = (tool, id) =>
  backend
    .hits(tool)
    .map(({ body }) => body)
    .filter((body) => Object.values(body).includes(id));
const overHttp = (body, as = {}) => reach.http('POST', '/v1/asks', { as, body });

describe('without a model', () => {
  it.each(['Where is order A-000017?', 'has a-000017 shipped', '订单Ａ－００００１７到哪了'])(
    'runs the read for "%s"',
    async (text) => {
      expect(await ask(reach, text)).toMatchObject({
        status: 'succeeded',
        tool: 'order.get',
        output: { status: 'shipped' },
        omitted: [{ path: '/cost', reason: 'masked' }],
        reply: 'status: shipped',
        steps: [{ tool: 'order.get', arguments: { order_id: 'A-000017' }, status: 'succeeded' }],
        effects: [],
      });
    },
  );

  it('asks for a missing id, keeps it, and takes no mistyped one for it', async () => {
    const say = conversation(reach);
    expect(await say('where is my parcel')).toMatchObject({ status: 'needs_input', question: 'What is the order id?' });
    expect((await say('A-000021')).steps[0].arguments).toEqual({ order_id: 'A-000021' });
    expect((await say('is it going to the new address?')).steps[0].arguments).toEqual({ order_id: 'A-000021' });
    expect((await say('and A-000022?')).steps[0].arguments).toEqual({ order_id: 'A-000022' });
    expect(await say('where is order A-23?')).toMatchObject({ status: 'needs_input', steps: [] });
  });

  it('runs a write only after a yes, with the corrections made before it, and once', async () => {
    const say = conversation(reach);
    expect((await say('mark order A-000030 as shipped')).question).toContain('order_id: A-000030, stage: shipped');
    expect((await say('no, A-000031')).question).toContain('order_id: A-000031, stage: shipped');
    expect((await say('yes, but make it returned')).question).toContain('order_id: A-000031, stage: returned');
    expect(backend.hits('order.set_stage')).toEqual([]);

    const answers = await Promise.all([say('yes'), say('yes please')]);
    expect(answers.find(({ status }) => status === 'succeeded')).toMatchObject({
      reply: 'A-000031 is now returned.',
      effects: [{ tool: 'order.set_stage', status: 'succeeded' }],
    });
    expect((await say('yes')).status).toBe('needs_input');
    expect(backend.hits('order.set_stage').map(({ body }) => body)).toEqual([
      { order_id: 'A-000031', stage: 'returned' },
    ]);
  });

  it.each(['never mind', 'no', '算了', "don't mark it", 'where is order A-000017?'])(
    'drops a pending write at "%s"',
    async (text) => {
      const say = conversation(reach);
      await say('mark order A-000040 as packed');
      expect((await say(text)).status).toBe(text.startsWith('where') ? 'succeeded' : 'cancelled');
      expect((await say('yes')).status).toBe('needs_input');
      expect(writesTo('order.set_stage', 'A-000040')).toEqual([]);
    },
  );

  it("lets no other user or agent answer a session's question", async () => {
    const owner = { user: 'u-1', roles: ['user'] };
    const say = conversation(reach, owner);
    await say('mark order A-000041 as packed');
    for (const as of [{ ...owner, user: 'u-2' }, { ...owner, agent: 'other' }, {}])
      expect((await ask(reach, 'yes', { session: say.session, as })).status).toBe('needs_input');
    expect((await say('yes')).status).toBe('succeeded');
  });

  it('gives a question that came without a session one to be answered in', async () => {
    const { body } = await overHttp({ text: 'where is my parcel' });
    expect((await overHttp({ text: 'A-000017', session: body.session })).body.status).toBe('succeeded');
  });

  it('resolves "the first one" and "the March invoice", and reports the effect though the reply fails', async () => {
    const say = conversation(reach);
    expect((await say('show my invoices')).reply).toBe(
      '1. id: INV-71, issued: 2026-02-10\n2. id: INV-72, issued: 2026-03-10',
    );
    expect((await say('send the first one again to pat@example.com')).question).toContain('invoice_id: INV-71');
    expect((await say('no, the March invoice')).question).toContain('invoice_id: INV-72');
    expect(await say('ok')).toMatchObject({
      status: 'succeeded',
      effects: [{ arguments: { invoice_id: 'INV-72', email: 'pat@example.com' } }],
      notices: expect.arrayContaining([expect.objectContaining({ type: 'reply_failed' })]),
    });
  });

  it('asks when no tool fits, and hands over when the same question comes a third time', async () => {
    expect(await ask(reach, 'sing a sea shanty')).toMatchObject({ status: 'needs_input', steps: [] });
    const say = conversation(reach);
    await say('where is my parcel');
    expect((await say('hmm')).status).toBe('needs_input');
    expect(await say('hmm hmm')).toMatchObject({ status: 'failed', error: { type: 'needs_person' } });
  });

  it("passes on a step's failure, and refuses an unknown agent and a passed deadline", async () => {
    expect(await ask(reach, 'where is order A-000404')).toMatchObject({
      status: 'failed',
      error: { type: 'not_found' },
    });
    expect((await ask(reach, 'where is order A-000017', { as: { agent: 'nobody' } })).error.type).toBe('forbidden');
    expect((await ask(reach, 'where is order A-000017', { deadline: '2020-01-01T00:00:00Z' })).error.type).toBe(
      'deadline_exceeded',
    );
    expect(await ask(reach, 'where is order A-000017', { as: AUDITOR })).toMatchObject({
      status: 'needs_input',
      steps: [],
    });
  });

  it('counts an ask as its calls, or as one if it makes none, and a copy not again', async () => {
    const as = { agent: 'sparing' };
    const dry = async () => (await reach.http('POST', '/v1/routes/dry', { as, body: { text: 'hello' } })).body;
    const idle = { id: crypto.randomUUID(), text: 'sing a sea shanty' };
    for (const copy of [idle, idle]) expect((await overHttp(copy, as)).body.status).toBe('needs_input');
    expect((await dry()).decision).toBe('question');
    expect((await ask(reach, 'where are A-000001 and A-000002?', { as })).steps).toMatchObject([
      { status: 'succeeded' },
      { status: 'succeeded' },
    ]);
    const say = conversation(reach, as);
    await say('mark A-000610 as packed');
    expect((await say('yes')).status).toBe('succeeded');

    expect(await say('sing another')).toMatchObject({
      status: 'rejected',
      error: { type: 'quota_exceeded', retry_after_ms: expect.any(Number) },
    });
    expect((await dry()).decision).toBe('refuse');
  });

  it('waits for approval, and withdraws the write at "never mind"', async () => {
    const say = conversation(reach);
    await say('refund order A-000050');
    const { status, body } = await overHttp({ text: 'yes', session: say.session });
    expect([status, body.status]).toEqual([202, 'awaiting_approval']);
    expect((await say("don't cancel it")).steps).toEqual([]);
    expect((await say('never mind')).reply).toContain('dropped');
    expect((await reach.result(body.request_id)).status).toBe('cancelled');
    const late = await reach.http('POST', `/v1/approvals/${body.approval_id}`, {
      as: { ...AUDITOR, user: 'boss', roles: ['audit'] },
      body: { decision: 'approve' },
    });
    expect([late.status, backend.hits('payment.refund')]).toEqual([409, []]);
  });

  it('no longer knows an id after reach.forget', async () => {
    const as = { agent: 'forgetful' };
    const say = conversation(reach, as);
    await say('where is order A-000060');
    expect((await say('where is my parcel')).status).toBe('succeeded');
    await say('hello');
    await reach.call('reach.forget', { all: true }, { as });
    expect((await say('where is my parcel')).status).toBe('needs_input');
  });
});

describe('ids', () => {
  it('answers a resent ask with the same bytes and calls nothing again', async () => {
    const body = { id: 'twice', text: 'where is order A-000070' };
    expect((await overHttp(body)).text).toBe((await overHttp(body)).text);
    expect(backend.hits('order.get').filter(({ url }) => url.includes('A-000070'))).toHaveLength(1);
  });

  it('makes an ask and a call under one id conflict, whichever came first', async () => {
    const call = { tool: 'order.set_stage', arguments: { order_id: 'A-000071', stage: 'packed' } };
    await overHttp({ id: 'ask-first', text: 'where is order A-000017' });
    expect((await reach.post({ id: 'ask-first', ...call })).status).toBe(409);
    expect((await overHttp({ id: 'ask-first', text: 'where is order A-000018' })).status).toBe(409);
    expect(writesTo('order.set_stage', 'A-000071')).toEqual([]);
    await reach.post({ id: 'call-first', ...call });
    expect((await overHttp({ id: 'call-first', text: 'where is order A-000017' })).status).toBe(409);
    if (!IN_CLUSTER) return;
    await submitAsk(reach, 'where is order A-000017', { id: 'call-first' });
    const letters = await reach.kafka.read(reach.topic('dead-letters'));
    expect((await until('the dead letter', () => letters[0])).data).toMatchObject({
      reason: 'conflict',
      request_id: 'call-first',
    });
  });

  it.each([{}, { text: ' ' }, { text: 'a'.repeat(8001) }, { text: 'hi', tool: 'x' }])(
    'refuses a bad body',
    async (body) => {
      expect((await overHttp(body)).status).toBe(400);
    },
  );
});

describe('trails and routes', () => {
  it('shows a redacted trail to its caller and to an auditor only', async () => {
    const as = { user: 'u-7', roles: ['user'] };
    const { request_id: id } = await ask(
      reach,
      'where is order A-000017? \u0000 I am pat@example.com, +44 20 7946 0958',
      { as },
    );
    const trail = (who, query = '') => reach.http('GET', `/v1/runs/${id}${query}`, { as: who });
    const { body } = await trail(as);
    expect(body).toMatchObject({
      text: 'where is order A-000017? \u0000 I am [email], [phone]',
      rounds: [{ by: 'rule', decision: 'call' }],
      steps: [{ tool: 'order.get', status: 'succeeded' }],
    });
    expect(body.rounds[0].candidates.map(({ tool }) => tool)).toContain('order.get');
    expect((await trail(AUDITOR, '?agent=helpdesk')).body).toEqual(body);
    for (const who of [
      { ...as, user: 'u-8' },
      { ...as, agent: 'other' },
    ])
      expect((await trail(who, '?agent=helpdesk')).status).toBe(404);
    expect((await reach.http('GET', '/v1/runs?limit=1', { as: AUDITOR })).body).toMatchObject({
      runs: [{ request_id: id }],
      next: expect.any(String),
    });
    expect((await reach.http('GET', '/v1/runs')).status).toBe(403);

    const user = (method) => reach.http(method, '/v1/users/u-7', { as: { operator: true } });
    expect((await user('GET')).body.services.router.runs).toMatchObject([{ request_id: id }]);
    await until('the erasure', async () => (await user('DELETE')).body.complete);
    expect((await trail(as)).status).toBe(404);
    expect((await reach.http('GET', `/v1/requests/${id}`, { as })).text).not.toMatch(/shipped|A-000017/);
  });

  it('routes a sentence dry, calling nothing', async () => {
    const { body } = await reach.http('POST', '/v1/routes/dry', { body: { text: 'where is order A-000080' } });
    expect(body).toMatchObject({
      decision: 'call',
      calls: [{ tool: 'order.get', arguments: { order_id: 'A-000080' } }],
    });
    expect(backend.hits('order.get').filter(({ url }) => url.includes('A-000080'))).toEqual([]);
  });

  it('exports confirmed and corrected routes, and suggests their words', async () => {
    const say = conversation(reach);
    const confirmed = await say('mark order A-000090 as packed');
    await say('yes');
    for (const text of ['any bills for 2026?', 'outstanding bills']) {
      const { request_id: id } = await ask(reach, text);
      const mark = (tool) => reach.http('POST', `/v1/runs/${id}/route?agent=helpdesk`, { as: AUDITOR, body: { tool } });
      expect([(await mark('invoice.lost')).status, (await mark('invoice.list')).status]).toEqual([400, 200]);
    }
    const exported = await reach.cli('routes', 'export', '--tenant', 'acme');
    expect(
      exported.stdout
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line)),
    ).toEqual(
      expect.arrayContaining([
        expect.objectContaining({ id: confirmed.request_id, tools: ['order.set_stage'], verdict: 'confirmed' }),
        expect.objectContaining({ query: 'outstanding bills', tools: ['invoice.list'], verdict: 'corrected' }),
      ]),
    );
    const { suggestions } = (await reach.http('GET', '/v1/routes/suggestions', { as: AUDITOR })).body;
    expect(suggestions).toContainEqual({
      tool: 'invoice.list',
      examples: ['outstanding bills', 'any bills for ?'],
      keywords: ['bills'],
    });
  });

  it('asks from the command line', async () => {
    const { stdout } = await reach.cli('ask', 'where', 'is', 'A-000017', '--tenant', 'acme', '--agent', 'helpdesk');
    expect(JSON.parse(stdout).reply).toBe('status: shipped');
  });
});
