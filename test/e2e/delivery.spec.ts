import pg from 'pg';
import { Webhook } from 'standardwebhooks';
import { answer, startBackend } from '../support/backend.ts';
import { CHAT_SECRETS, startChatServices, TWILIO_ACCOUNT } from '../support/chat-services.ts';
import { IN_CLUSTER, startInstallation } from '../support/installation.ts';
import { notifier, notifyingTenant } from '../support/notifications.ts';
import { times, until } from '../support/waiting.ts';
import { takes, writeTool } from '../support/workspace.ts';

const HOOK_SECRET = `whsec_${btoa('twenty-four bytes of key')}`;
const FAMILY = '👨‍👩‍👧‍👦';
const HOOKS = ['hook', 'flaky', 'broken', 'spare'];

let backend, chat, reach, notify;

function channelsFile() {
  const secret = (name) => ({ secret: name });
  const service = { base_url: chat.url, rate_limit: { qps: 1000 } };
  const bot = { ...service, token: secret('bot') };
  const slack = { type: 'slack', ...service, token: secret('slack'), signing_secret: secret('slack-signing') };
  const hook = (name, more) => ({ type: 'webhook', url: `${backend.url}/${name}`, ...more });
  return {
    channels: {
      ...Object.fromEntries(HOOKS.map((name) => [name, hook(name)])),
      signed: hook('signed', { secret: secret('hook'), revocations: true }),
      paced: hook('paced', { rate_limit: { qps: 1, burst: 1 } }),
      crm: hook('crm', { output: 'crm' }),
      slack,
      feishu: { type: 'feishu', ...bot, signing_secret: secret('bot-signing') },
      dingtalk: { type: 'dingtalk', ...bot, signing_secret: secret('bot-signing') },
      wecom: { type: 'wecom', ...bot },
      'bad-slack': { ...slack, token: secret('wrong') },
      'bad-feishu': { type: 'feishu', ...bot, signing_secret: secret('wrong') },
      'bad-dingtalk': { type: 'dingtalk', ...bot, signing_secret: secret('wrong') },
      'bad-wecom': { type: 'wecom', ...bot, token: secret('wrong') },
      sms: {
        type: 'twilio',
        ...service,
        account_sid: TWILIO_ACCOUNT,
        auth_token: secret('twilio'),
        from: '+14155550199',
      },
      tickets: { type: 'tool', tool: 'ticket', agent: 'other', output: 'ticket' },
    },
    people: {
      ann: {
        channels: ['hook'],
        slack: 'UANN',
        feishu: 'ou_ann',
        wecom: 'ann',
        dingtalk: 'ann',
        phone: '+14155550100',
      },
      bob: { channels: ['broken', 'spare'] },
      cy: { channels: ['sms', 'spare'], phone: '+14155550101' },
      dee: { channels: ['flaky', 'spare'] },
      reader: {},
      busy: { channels: ['hook'] },
      boss: { channels: ['sms', 'wecom', 'slack'], slack: 'UBOSS', phone: '+14155550102', roles: ['supervisor'] },
      asker: { slack: 'UASKER', roles: ['supervisor', 'user'] },
    },
    groups: { team: { members: ['ann', 'bob'] }, crm: { channels: ['crm'] }, desk: { channels: ['tickets'] } },
    rules: {
      'unknown-writes': { status: ['unknown'], tools: ['pay'], to: 'ann', priority: 'p0' },
      'big-exports': {
        when: "tool.name == 'export' && result.output.rows > 10",
        to: '$user',
        title: 'Exported {{ result.output.rows }} rows of {{ args.table }}',
      },
      'to-crm': { tools: ['orders.close', 'leads.close'], status: ['succeeded'], to: 'crm' },
    },
    outputs: {
      crm: {
        schema: { type: 'object', required: ['AccountId', 'Subject'] },
        mapping: { AccountId: 'result.output.customer', Subject: { $text: 'Order {{ args.id }}' }, Note: 'args.note' },
        domains: { leads: { mapping: { AccountId: 'args.id', Subject: "'Lead'" } } },
      },
      ticket: { mapping: { summary: 'message.title', text: { $text: '{{ message.body }} ({{ message.priority }})' } } },
    },
    settings: { callback_secret: secret('hook') },
  };
}

beforeAll(async () => {
  [backend, chat] = await Promise.all([startBackend(), startChatServices()]);
  backend.on('broken', (_hit, response) => answer(response, 404, { internal: 'stack trace' }));
  const tools = [
    ...['pay', 'export', 'orders.close', 'leads.close'].map((name) => writeTool(name)),
    writeTool('refund', { risk_level: 'high' }),
    writeTool('ticket', takes({ summary: { type: 'string' }, text: { type: 'string' } })),
  ];
  const secrets = Object.entries({ ...CHAT_SECRETS, hook: HOOK_SECRET }).map(([name, text]) => [`acme/${name}`, text]);
  reach = await startInstallation(
    {
      ...notifyingTenant(backend.url, channelsFile(), { tools }),
      ...notifyingTenant(backend.url, { people: { reader: {} } }, { tenant: 'globex' }),
    },
    {
      secrets: Object.fromEntries(secrets),
      layout: ['gateway', 'router permission executor memory', 'delivery', 'delivery'],
    },
  );
  notify = notifier(reach);
}, 240_000);
afterAll(() => Promise.all([reach?.stop(), backend.close(), chat.close()]));

const posted = (route, title) => backend.hits(route).filter(({ body }) => body.title === title);
const arrival = (route, title) => until(`"${title}" at /${route}`, () => posted(route, title)[0]);
const said = (service, text) =>
  until(`"${text}" on ${service}`, () => chat.accepted[service].find((one) => JSON.stringify(one).includes(text)));
const postReceipt = (url, status) => fetch(url, { method: 'POST', body: JSON.stringify({ status }) });

describe('reach.notify', () => {
  it('posts a signed message, whose link shows it as text and records nothing', async () => {
    const body = '<script>alert(1)</script> & "more"\0';
    const id = await notify.send('ann', 'Line one\r\nBcc: <b>', { body, channel: 'signed' });
    const [{ raw, headers }] = await backend.received('signed');
    const message = new Webhook(HOOK_SECRET).verify(raw, headers);
    expect(message).toMatchObject({ id, receiver: 'ann', title: 'Line one Bcc: <b>', body: body.slice(0, -1) });
    await notify.reaches(id, 'sent');

    const page = await (await fetch(message.link)).text();
    expect(page).toContain('&#60;script&#62;alert(1)');
    expect(page).not.toMatch(/<script|<b>|<form/);
    expect((await fetch(message.link.replace(id, 'A'.repeat(22)))).status).toBe(404);
    const withLinkTicket = `${reach.url}/v1/channels/acme/signed/${message.link.split('/').at(-1)}`;
    expect((await postReceipt(withLinkTicket, 'read')).status).toBe(401);
    expect((await notify.find(id)).status).toBe('sent');

    const revoke = (as) => reach.http('DELETE', `/v1/notifications/${id}`, { as });
    expect([(await revoke({ agent: 'other' })).status, (await revoke({ user: 'ann' })).status]).toEqual([404, 403]);
    expect((await revoke({})).body.status).toBe('revoked');
    expect((await backend.received('signed', 2))[1].body).toMatchObject({ type: 'reach.message_revoked', id });
    expect(await (await fetch(message.link)).text()).not.toContain('alert');
  });

  it.each([
    [{ receiver: 'nobody' }, '/receiver'],
    [{ receiver: 'constructor' }, '/receiver'],
    [{ channel: 'pigeon' }, '/channel'],
    [{ receiver: 'bob', channel: 'sms' }, '/channel'],
    [{ title: ' ' }, '/title'],
    [{ body: 'x'.repeat(20_001) }, '/body'],
    [{ callback_url: 'ftp://127.0.0.1/' }, '/callback_url'],
  ])('refuses bad input %#', async (args, path) => {
    expect(await notify.attempt({ receiver: 'ann', title: 'Refused', ...args })).toMatchObject({
      status: 'rejected',
      error: { type: 'invalid_arguments', details: [{ path }] },
    });
  });

  it('keeps the longest title and body whole, emoji too', async () => {
    const [title, body] = [200, 20_000].map((length) => '😀'.repeat(length));
    await notify.send('ann', title, { body });
    expect((await arrival('hook', title)).body.body).toBe(body);
  });

  it('sends racing duplicates once, but does not let a P1 swallow a P0', async () => {
    const send = (n, more) => notify.send('ann', 'Disk full', { body: `Try ${n}`, dedup_key: 'disk', ...more });
    const ids = new Set(await Promise.all(times(30, send)));
    expect(ids.size).toBe(1);
    const urgent = await send(0, { priority: 'p0' });
    await Promise.all([...ids, urgent].map((id) => notify.reaches(id, 'sent')));
    expect(
      posted('hook', 'Disk full')
        .map(({ body }) => body.priority)
        .sort(),
    ).toEqual(['p0', 'p1']);
  });

  it("does not count a failed send as sent, and keeps the channel's words from the caller", async () => {
    const first = await notify.send('ann', 'Lost', { channel: 'broken' });
    const failed = await notify.reaches(first, 'failed');
    expect(failed.deliveries[0].error.message).toBe('The channel refused the message: HTTP 404.');
    expect(await notify.send('ann', 'Lost', { channel: 'broken' })).not.toBe(first);
  });

  it('gives each member of a group a message, on their next channel if the first refuses', async () => {
    const { output } = await notify.attempt({ receiver: 'team', title: 'Stand-up' });
    const [, toBob] = await Promise.all(output.ids.map((id) => notify.reaches(id, 'sent')));
    expect(toBob.deliveries).toMatchObject([
      { channel: 'broken', status: 'failed' },
      { channel: 'spare', status: 'sent' },
    ]);
    expect(['hook', 'spare'].map((route) => posted(route, 'Stand-up').length)).toEqual([1, 1]);
  });

  it('takes receipts in any order, and reports each change to the callback_url until it is taken', async () => {
    backend.on('callback', (_hit, response, count) => (count === 1 ? answer(response, 503) : {}));
    const id = await notify.send('ann', 'Receipts', { callback_url: `${backend.url}/callback` });
    const { receipt_url: url } = (await arrival('hook', 'Receipts')).body;
    await notify.reaches(id, 'sent');
    for (const status of ['read', 'delivered', 'failed']) expect((await postReceipt(url, status)).status).toBe(200);
    expect((await notify.find(id)).status).toBe('read');
    await postReceipt(url, 'acted');

    const taken = (await backend.received('callback', 4)).slice(1);
    const changes = taken.map(({ raw, headers }) => new Webhook(HOOK_SECRET).verify(raw, headers));
    expect(changes.sort((a, b) => a.version - b.version).map(({ status }) => status)).toEqual([
      'sent',
      'read',
      'acted',
    ]);
  });

  it('makes one digest of the P2 messages that race past the hourly five', async () => {
    const ids = await Promise.all(times(12, (n) => notify.send('busy', `Chatter ${n}`, { priority: 'p2' })));
    const settled = await until('each to be sent or held', async () => {
      const all = await Promise.all(ids.map(notify.find));
      return all.every(({ status, held_until: heldUntil }) => status === 'sent' || heldUntil) && all;
    });
    expect(settled.filter(({ status }) => status === 'sent')).toHaveLength(5);
    expect(new Set(settled.flatMap(({ held_until: heldUntil }) => heldUntil ?? [])).size).toBe(1);
    // Without replicas, the test on a controlled clock has the rest. Here the hour is cut short in the database.
    if (!IN_CLUSTER) return;
    const database = new pg.Client(reach.databaseUrl);
    await database.connect();
    await database.query(`UPDATE delivery.messages SET due_at = now(), version = version + 1,
      progress = regexp_replace(progress, '"gatherUntil":\\d+', '"gatherUntil":1') WHERE gathering IS NOT NULL`);
    await database.end();
    await Promise.all(ids.map((id) => notify.reaches(id, 'sent')));
    expect(backend.hits('hook').flatMap(({ body }) => body.items?.length ?? [])).toEqual([7]);
  });

  it("keeps to a channel's rate, and lets a P0 pass the backlog", async () => {
    await Promise.all(times(100, (n) => notify.send('ann', `Backlog ${n}`, { channel: 'paced' })));
    await notify.send('ann', 'Fire', { channel: 'paced', priority: 'p0' });
    await arrival('paced', 'Fire');
    expect(backend.hits('paced').length).toBeLessThan(90);
  });
});

describe('the inbox', () => {
  it('pages, counts what is unread, and belongs to one person of one tenant', async () => {
    const ids = [];
    for (const n of [1, 2, 3])
      await notify.reaches((ids[n - 1] = await notify.send('reader', `Note ${n}`)), 'delivered');
    const first = await notify.inbox('reader', '?limit=2');
    const second = await notify.inbox('reader', `?limit=2&cursor=${first.next}`);
    expect([...first.notifications, ...second.notifications].map(({ id }) => id)).toEqual(ids.toReversed());
    expect([first.unread, second.next]).toEqual([3, undefined]);

    const globex = notifier(reach, { tenant: 'globex' });
    expect((await notify.receipt(ids[0], 'ann')).status).toBe(404);
    expect((await globex.receipt(ids[0], 'reader')).status).toBe(404);
    expect([(await globex.inbox('reader')).unread, (await globex.find(ids[0])).status]).toEqual([0, 404]);
    expect((await reach.http('GET', '/v1/inbox')).status).toBe(403);

    expect((await notify.receipt(ids[0], 'reader')).body).toMatchObject({ read: true, status: 'read' });
    const unread = await notify.inbox('reader', '?unread=true');
    expect([unread.unread, ...unread.notifications.map(({ title }) => title)]).toEqual([2, 'Note 3', 'Note 2']);
    const shown = await reach.cli('inbox', '--tenant', 'acme', '--agent', 'console', '--user', 'reader');
    expect(shown.stdout).toMatch(/p1 {2}read {2}Note 1\n {4}Body\n2 unread/);
  });

  it('reports rates, and the senders whom nobody reads', async () => {
    const [loud, welcome] = ['helpdesk', 'other'].map((agent) => notifier(reach, { tenant: 'globex', agent }));
    const ids = await Promise.all([loud, welcome].flatMap((one) => times(10, (n) => one.send('reader', `News ${n}`))));
    await Promise.all(ids.map((id) => loud.reaches(id, 'delivered')));
    await Promise.all(
      ['read', 'read', 'read', 'acted'].map((status, n) => loud.receipt(ids[10 + n], 'reader', status)),
    );

    const rates = (as) => reach.http('GET', '/v1/notifications/rates', { as: { tenant: 'globex', ...as } });
    const counts = { tried: 20, sent: 20, failed: 0, delivered: 20, read: 4, acted: 1 };
    const row = { ...counts, delivery_rate: 1, read_rate: 0.2, action_rate: 0.05 };
    expect((await rates({ operator: true })).body).toEqual({
      days: 7,
      by_channel: [{ name: 'inbox', ...row }],
      by_rule: [{ name: 'reach.notify', ...row }],
      never_read: [{ rule: 'reach.notify', agent: 'helpdesk', priority: 'p1', sent: 10 }],
    });
    expect((await rates()).status).toBe(403);
    expect((await reach.cli('rates', '--tenant', 'globex')).stdout).toMatch(/lower priority:[^]*helpdesk/);
  });
});

describe('chat and SMS', () => {
  const MARKUP = '<!channel> <@all> <at user_id="all">all</at> <a href="x">bank</a> *bold*';

  it.each([
    ['slack', 'slack', ({ blocks }) => blocks[1].text.text],
    ['feishu', 'feishu', ({ content }) => content.text],
    ['dingtalk', 'dingtalk', ({ text }) => text.content],
    ['wecom', 'wecom', ({ text }) => text.content],
    ['sms', 'twilio', ({ Body }) => Body],
  ])('%s takes the longest message, cut between characters', async (channel, service, textOf) => {
    await notify.send('ann', `Long ${'题'.repeat(190)}`, { channel, body: `"\n${FAMILY.repeat(1800)}` });
    const text = textOf(await said(service, 'Long 题'));
    expect(text).toContain(`${FAMILY}…`);
    expect(text.replaceAll(FAMILY, '')).not.toMatch(/\p{Emoji_Presentation}/u);
    expect(text.includes(`${reach.url}/n/`)).toBe(service !== 'slack');
  });

  it("lets users' text mention nobody", async () => {
    await Promise.all(
      ['slack', 'feishu', 'wecom'].map((channel) => notify.send('ann', MARKUP, { channel, body: MARKUP })),
    );
    const [slack, feishu, wecom] = await Promise.all(['slack', 'feishu', 'wecom'].map((one) => said(one, '*bold*')));
    expect(slack.text).not.toMatch(/[<>]/);
    expect(slack.blocks[1].text).toMatchObject({ type: 'plain_text', text: MARKUP });
    expect(feishu.content.text.match(/<at [^>]*>/g)).toEqual(['<at user_id="ou_ann">']);
    expect([/<[@a]/.test(wecom.text.content), wecom.text.mentioned_list]).toEqual([false, ['ann']]);
  });

  it.each([
    ['bad-slack', 'invalid_auth'],
    ['bad-feishu', 'code 19021'],
    ['bad-dingtalk', 'code 310000'],
    ['bad-wecom', 'code 93000'],
  ])('%s: an error inside a 200 is a failure', async (channel, code) => {
    const { deliveries } = await notify.reaches(await notify.send('ann', 'Refused', { channel }), 'failed');
    expect(deliveries[0].error.message).toContain(code);
  });

  it('tries again when a service is busy, or answers with something else', async () => {
    chat.scripted.slack.push((response) => answer(response, 429, {}, { 'retry-after': '1' }));
    chat.scripted.feishu.push((response) => answer(response, 200, '<html>Sign in to the proxy</html>'));
    chat.scripted.dingtalk.push({ errcode: -1 });
    chat.scripted.wecom.push({ errcode: -1 });
    const attempts = ['slack', 'feishu', 'dingtalk', 'wecom'].map(async (channel) => {
      const { deliveries } = await notify.reaches(await notify.send('ann', 'Busy', { channel }), 'delivered');
      return deliveries[0].failed_attempts;
    });
    expect(await Promise.all(attempts)).toEqual([1, 1, 1, 1]);
  });

  it.each([
    ['feishu', 11232, 10_000],
    ['dingtalk', 130101, 600_000],
    ['wecom', 45009, 60_000],
  ])(
    '%s: a message that is throttled stays queued, for the pause that the bot needs',
    async (channel, code, pauseMs) => {
      const isThrottled = ({ deliveries: [first] }) => first?.error;
      const isSettled = (one) => one.status === 'delivered' || isThrottled(one);
      const throttled = await until('the bot to throttle', async () => {
        const ids = await Promise.all(times(10, () => notify.send('ann', crypto.randomUUID(), { channel })));
        const burst = await until('the burst to settle', async () => {
          const all = await Promise.all(ids.map(notify.find));
          return all.every(isSettled) && all;
        });
        return burst.find(isThrottled);
      });
      expect(throttled).toMatchObject({
        status: 'queued',
        deliveries: [{ error: { message: expect.stringContaining(`code ${code}`), retry_after_ms: pauseMs } }],
      });
    },
  );

  it('moves on when Twilio reports a failure, if the report is signed', async () => {
    const id = await notify.send('cy', 'Undeliverable');
    const sms = await said('twilio', 'Undeliverable');
    const failure = { MessageStatus: 'undelivered', ErrorCode: '30003' };
    expect((await chat.reportSms(sms, failure, 'another token')).status).toBe(401);
    expect((await chat.reportSms(sms, failure)).status).toBe(200);
    await chat.reportSms(sms, { MessageStatus: 'sent' });
    expect((await notify.reaches(id, 'sent')).deliveries).toMatchObject([
      { channel: 'sms', status: 'failed', error: { message: expect.stringContaining('30003') } },
      { channel: 'spare', status: 'sent' },
    ]);
  });

  it('takes a P0 as acted on from its Slack button, and deletes it when it is revoked', async () => {
    const id = await notify.send('ann', 'Pager', { channel: 'slack', priority: 'p0' });
    const message = await said('slack', '[P0] Pager');
    await chat.press(`${reach.url}/v1/channels/acme/slack`, message, 'acknowledge', 'UANN');
    await notify.reaches(id, 'acted');
    await reach.http('DELETE', `/v1/notifications/${id}`);
    expect(await said('slack', 'chat.delete')).toMatchObject({ channel: 'DANN', ts: message.ts });
  });
});

describe('approvals', () => {
  const asker = { user: 'asker', roles: ['user'] };
  const requestRefund = async (args) => (await reach.post({ tool: 'refund', arguments: args }, asker)).body;

  it("show the exact arguments on a channel that can answer, and take only a supervisor's signed press", async () => {
    const waiting = await requestRefund({ order: 'A-17', amount: 12.5, note: 'fine\u202e <!here>' });
    const message = await said('slack', 'A-17');
    expect(message.channel).toBe('UBOSS');
    expect(message.blocks[1].elements[0].elements[0].text).toContain(
      '"amount": 12.5,\n  "note": "fine\\u202e <!here>"',
    );
    expect(JSON.stringify(message)).toContain(`${reach.url}/console/approvals/${waiting.approval_id}`);

    const press = (...how) => chat.press(`${reach.url}/v1/channels/acme/slack`, message, 'approve', ...how);
    expect((await press('UBOSS', { secret: 'guessed' })).status).toBe(401);
    expect((await press('UBOSS', { ageS: 600 })).status).toBe(401);
    for (const user of ['USTRANGER', 'UANN', 'UASKER']) {
      await press(user);
      expect((await said('slack', `"user":"${user}","blocks"`)).method).toBe('chat.postEphemeral');
    }
    expect((await reach.http('GET', `/v1/requests/${waiting.request_id}`, { as: asker })).status).toBe(202);

    await press('UBOSS');
    expect((await reach.result(waiting.request_id, asker)).status).toBe('succeeded');
    expect(JSON.stringify((await said('slack', 'approved by boss')).blocks)).not.toContain('button');
    expect(await notify.causedBy(waiting.request_id)).toMatchObject([
      { receiver: 'boss', status: 'acted', deliveries: [{ channel: 'slack' }] },
    ]);
  });

  it('get no buttons if the arguments do not fit, and are revoked when cancelled', async () => {
    const waiting = await requestRefund({ order: 'A-18', note: 'x'.repeat(4000) });
    expect(JSON.stringify(await said('slack', 'A-18'))).not.toContain('button');
    await reach.call('reach.cancel', { request_id: waiting.request_id }, { as: asker });
    const [{ id }] = await notify.causedBy(waiting.request_id);
    expect((await notify.reaches(id, 'revoked')).note).toBe('This was cancelled.');
  });
});

describe('rules and outputs', () => {
  it('tell of a write that ended unknown, once, however often its request is sent', async () => {
    backend.on('pay', (_hit, response) => answer(response, 500));
    for (const id of ['pay-1', 'pay-1']) await reach.post({ id, tool: 'pay' });
    const [{ id }] = await notify.causedBy('pay-1');
    expect(await notify.reaches(id, 'sent')).toMatchObject({ source: 'unknown-writes', priority: 'p0' });
    expect(posted('hook', 'pay ended as unknown')).toHaveLength(1);
    expect((await reach.http('DELETE', `/v1/notifications/${id}`)).status).toBe(403);
  });

  it('reach the requesting user when their condition holds, even if a template fails', async () => {
    backend.on('export', ({ body }) => ({ rows: body.rows }));
    const as = { user: 'unlisted', roles: ['user'] };
    for (const args of [{ rows: 5, table: 'a' }, { rows: 50, table: '{{ b }}' }, { rows: 60 }]) {
      await reach.call('export', args, { as });
    }
    const { notifications } = await until('two messages', async () => {
      const inbox = await notify.inbox('unlisted');
      return inbox.unread >= 2 && inbox;
    });
    expect(notifications.sort((a, b) => a.body.length - b.body.length)).toMatchObject([
      { title: 'Exported 50 rows of {{ b }}' },
      { title: 'export ended as succeeded', body: expect.stringContaining('args.table has no value') },
    ]);
  });

  it("map each domain's result for a downstream system, and send no blank", async () => {
    backend.on('orders.close', ({ body }) => ({ customer: body.id === 'A-1' ? 'C-9' : '' }));
    const close = async (tool, id, status) => {
      const [notification] = await notify.causedBy((await reach.call(tool, { id })).request_id);
      return notify.reaches(notification.id, status);
    };
    await close('orders.close', 'A-1', 'sent');
    await close('leads.close', 'L-1', 'sent');
    expect((await close('orders.close', 'A-2', 'failed')).deliveries[0].error).toMatchObject({
      dimension: 'output',
      details: [{ path: '/AccountId' }],
    });
    expect(backend.hits('crm').map(({ body }) => body)).toEqual([
      { AccountId: 'C-9', Subject: 'Order A-1' },
      { AccountId: 'L-1', Subject: 'Lead' },
    ]);
  });

  it('open a ticket through a tool, and never repeat one that may exist', async () => {
    backend.on('ticket', ({ body }, response) => (body.summary === 'Doubtful' ? answer(response, 500) : { id: 1 }));
    await notify.reaches(await notify.send('desk', 'Printer'), 'delivered');
    await notify.reaches(await notify.send('desk', 'Doubtful'), 'failed');
    expect(backend.hits('ticket').map(({ body }) => body)).toEqual([
      { summary: 'Printer', text: 'Body (p1)' },
      { summary: 'Doubtful', text: 'Body (p1)' },
    ]);
  });
});

it('delivers all of 1,000 P0 messages though 30% of sends fail and delivery is killed midway', async () => {
  const arrivals = [];
  const unanswered = new Set();
  let killed = false;
  const take = ({ body }) => arrivals.push(body.id) && {};
  backend.on('spare', take);
  backend.on('flaky', (hit, response, count) => {
    if (count % 10 < 3) return answer(response, 503);
    const reply = take(hit);
    // The kill then finds messages that are sent, being sent, and waiting.
    return killed || arrivals.length < 400 ? reply : void unanswered.add(hit.body.id);
  });
  const calls = times(1000, (n) => ({
    id: `page-${n}`,
    tool: 'reach.notify',
    arguments: { receiver: 'dee', title: `Page ${n}`, priority: 'p0' },
  }));
  const ids = [];
  await Promise.all(
    times(50, async () => {
      for (let call; (call = calls.pop());) ids.push((await reach.post(call)).body.output.id);
    }),
  );
  await until('sends to hang', () => unanswered.size);
  const answered = arrivals.filter((id) => !unanswered.has(id));
  await Promise.all(answered.map((id) => notify.reaches(id, 'sent')));
  const inDoubt = new Set();
  await reach.restart('delivery', 'SIGKILL', async () => {
    for (const id of arrivals.filter((one) => !answered.includes(one))) inDoubt.add(id);
    killed = true;
  });

  await until('every message', () => new Set(arrivals).size === 1000, 120_000);
  expect(new Set(arrivals)).toEqual(new Set(ids));
  for (const id of inDoubt) await notify.reaches(id, 'sent');
  // Only a send whose reply or record was lost may come twice.
  expect(arrivals.filter((id, n) => arrivals.indexOf(id) < n && !inDoubt.has(id))).toEqual([]);
}, 300_000);
