import { once } from 'node:events';
import { createServer } from 'node:net';
import { closedPort } from '../support/backend.ts';
import { startInstallation } from '../support/installation.ts';
import { notifier, notifyingTenant } from '../support/notifications.ts';
import { until } from '../support/waiting.ts';
import { writeTool } from '../support/workspace.ts';

const { LOCAL_MAILPIT_URL: MAILPIT, LOCAL_MAILPIT_SMTP_PORT: PORT } = process.env;
const DOMAIN = `${crypto.randomUUID()}.example`;

// On a loopback address that this installation does not allow.
const forbidden = createServer((socket) => dialled.push(socket.destroy()));
const dialled = [];

let reach, notify;
beforeAll(async () => {
  if (!MAILPIT) throw new Error('This needs Mailpit. `npm run test:cluster` starts one.');
  await once(forbidden.listen(0, '127.0.0.2'), 'listening');
  const mail = { type: 'smtp', host: '127.0.0.1', port: Number(PORT), tls: 'none', from: `Agents <agents@${DOMAIN}>` };
  const person = (name, more) => ({ email: `${name}@${DOMAIN}`, channels: ['mail'], ...more });
  const channels = {
    channels: {
      mail: { ...mail, username: 'agents', password: { secret: 'smtp' } },
      strict: { ...mail, tls: undefined },
      refused: { ...mail, host: '127.0.0.2', port: forbidden.address().port },
    },
    people: { ann: person('ann'), bob: person('bob'), boss: person('boss', { roles: ['supervisor'] }) },
  };
  const tools = [writeTool('refund', { risk_level: 'high' })];
  reach = await startInstallation(notifyingTenant(`http://127.0.0.1:${await closedPort()}`, channels, { tools }), {
    layout: ['gateway', 'router permission executor memory delivery'],
    secrets: { 'acme/smtp': 'password' },
  });
  notify = notifier(reach);
}, 180_000);
afterAll(() => Promise.all([reach?.stop(), once(forbidden.close(), 'close')]));

const mailpit = async (path, init) => (await fetch(`${MAILPIT}/api/v1/${path}`, init)).json();
const mailbox = async (name) => (await mailpit(`search?query=to:${name}@${DOMAIN}`)).messages;
const mailTo = async (name) => mailpit(`message/${(await until('a mail', async () => (await mailbox(name))[0])).ID}`);
const refuseRecipients = (ErrorCode, Probability = 100) =>
  mailpit('chaos', { method: 'PUT', body: JSON.stringify({ Recipient: { ErrorCode, Probability } }) });

it("keeps users' text as text, in the headers and in HTML", async () => {
  const body = '<img src=x onerror=alert(1)> 退款 👍\n.\nQUIT';
  await notify.send('ann', `=?utf-8?B?SGk=?= 退款\r\nBcc: spy@${DOMAIN}`, { body, priority: 'p0' });
  const mail = await mailTo('ann');
  expect(mail).toMatchObject({
    Subject: `[P0] =?utf-8?B?SGk=?= 退款 Bcc: spy@${DOMAIN}`,
    From: { Name: 'Agents' },
    To: [{ Address: `ann@${DOMAIN}` }],
    Bcc: [],
    Username: 'agents',
  });
  expect(mail.Text.replaceAll('\r', '')).toContain(body);
  expect(mail.HTML).toContain('&#60;img src=x');
  expect(mail.HTML).not.toContain('<img');
});

it('tries again after a 4xx, and not after a 5xx', async () => {
  try {
    await refuseRecipients(550);
    const { deliveries } = await notify.reaches(await notify.send('bob', 'Bounces'), 'failed');
    expect(deliveries).toMatchObject([{ failed_attempts: 1, error: { message: expect.stringContaining('SMTP 550') } }]);

    await refuseRecipients(451);
    const id = await notify.send('bob', 'Greylisted');
    await until('a failed attempt', async () => (await notify.find(id)).deliveries[0].failed_attempts);
    await refuseRecipients(451, 0);
    await notify.reaches(id, 'sent');
    expect((await mailbox('bob')).map(({ Subject }) => Subject)).toEqual(['Greylisted']);
  } finally {
    await refuseRecipients(451, 0);
  }
});

it('by default sends nothing to a server without TLS, and obeys the address rule', async () => {
  const errorOn = async (channel) => {
    const id = await notify.send('bob', 'Secret', { channel });
    return until('an error', async () => (await notify.find(id)).deliveries[0].error);
  };
  expect((await errorOn('strict')).message).toMatch(/SMTP 50\d to STARTTLS.*tls: none/);
  expect(await errorOn('refused')).toMatchObject({ type: 'forbidden', retryable: false });
  expect((await mailbox('bob')).map(({ Subject }) => Subject)).not.toContain('Secret');

  const { error } = await notify.attempt({
    receiver: 'bob',
    title: 'Hi',
    callback_url: `http://127.0.0.2:${forbidden.address().port}/`,
  });
  expect(error.details).toMatchObject([{ path: '/callback_url' }]);
  expect(dialled).toEqual([]);
});

it('mails an approval with its arguments and a link, which decides nothing when a scanner opens it', async () => {
  const { body: waiting } = await reach.post({ tool: 'refund', arguments: { order: 'A-17', amount: 12.5 } });
  const { Text } = await mailTo('boss');
  const link = `${reach.url}/console/approvals/${waiting.approval_id}`;
  expect(Text).toContain('"amount": 12.5');
  expect(Text).toContain(link);
  await Promise.all([fetch(link), fetch(link, { method: 'POST' })]);
  expect((await reach.http('GET', `/v1/requests/${waiting.request_id}`)).body.status).toBe('awaiting_approval');
});
