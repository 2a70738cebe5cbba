// Loopback stand-ins for the chat and SMS services. Each refuses what its documentation says that the real one does.
import { createHmac } from 'node:crypto';
import { answer, startBackend } from './backend.ts';

const hmac = (algorithm, key, text, encoding = 'base64') => createHmac(algorithm, key).update(text).digest(encoding);

export const TWILIO_ACCOUNT = `AC${'0'.repeat(32)}`;
export const CHAT_SECRETS = {
  slack: 'xoxb-test',
  'slack-signing': 'slack-signing-secret',
  bot: 'bot+token/1',
  'bot-signing': 'SEC-signing',
  twilio: 'twilio-auth-token',
  wrong: 'not-the-secret',
};

const BOT_LIMITS = {
  feishu: [
    { most: 5, perMs: 1000 },
    { most: 100, perMs: 60_000 },
  ],
  dingtalk: [{ most: 20, perMs: 60_000 }],
  wecom: [{ most: 20, perMs: 60_000 }],
};

function faultInBlocks(blocks = []) {
  const outside = ({ text }, most) => text.length < 1 || text.length > most;
  const isBad = ({ type, text, elements }) =>
    (type === 'header' && outside(text, 150)) ||
    (type === 'section' && outside(text, 3000)) ||
    (type === 'actions' && elements.some((button) => button.value.length > 2000 || outside(button.text, 75)));
  return blocks.length > 50 || blocks.some(isBad);
}

export async function startChatServices() {
  const server = await startBackend();
  const accepted = { slack: [], feishu: [], dingtalk: [], wecom: [], twilio: [] };
  /** Answers to give before any other, by service. */
  const scripted = { slack: [], feishu: [], dingtalk: [], wecom: [], twilio: [] };
  const serve = (service, route, judge) =>
    server.on(route, (hit, response) => {
      const url = new URL(hit.url, server.url);
      const next = scripted[service].shift();
      if (next) return typeof next === 'function' ? next(response) : next;
      return judge({ ...hit, path: url.pathname, query: Object.fromEntries(url.searchParams) }, response);
    });
  const acceptedAt = { slack: [], feishu: [], dingtalk: [], wecom: [], twilio: [] };
  const accept = (service, message, reply) =>
    acceptedAt[service].push(Date.now()) && accepted[service].push(message) && reply;
  const isThrottled = (service) =>
    BOT_LIMITS[service].some(({ most, perMs }) => acceptedAt[service].at(-most) > Date.now() - perMs);

  serve('slack', 'api', ({ path, headers, body }) => {
    if (headers.authorization !== `Bearer ${CHAT_SECRETS.slack}`) return { ok: false, error: 'invalid_auth' };
    if (!/^[UCD][A-Z0-9]+$/.test(body.channel)) return { ok: false, error: 'channel_not_found' };
    if (faultInBlocks(body.blocks)) return { ok: false, error: 'invalid_blocks' };
    const method = path.slice('/api/'.length);
    const isPosted = accepted.slack.some(({ ts, conversation }) => ts === body.ts && conversation === body.channel);
    if (/update|delete/.test(method) && !isPosted) return { ok: false, error: 'message_not_found' };
    // A message to a member goes into a conversation with an id of its own.
    const [ts, conversation] = [`1700000000.${accepted.slack.length}00`, body.channel.replace(/^U/, 'D')];
    return accept('slack', { method, ts, conversation, ...body }, { ok: true, ts, channel: conversation });
  });

  serve('feishu', 'open-apis', ({ path, raw, body }) => {
    if (path !== `/open-apis/bot/v2/hook/${encodeURIComponent(CHAT_SECRETS.bot)}`) return { code: 19001 };
    const isRecent = Math.abs(Date.now() / 1000 - body.timestamp) < 3600;
    if (!isRecent || body.sign !== hmac('sha256', `${body.timestamp}\n${CHAT_SECRETS['bot-signing']}`, ''))
      return { code: 19021, msg: 'sign match fail' };
    if (Buffer.byteLength(raw) > 20_000 || body.msg_type !== 'text') return { code: 9499 };
    if (isThrottled('feishu')) return { code: 11232 };
    return accept('feishu', body, { code: 0 });
  });

  serve('dingtalk', 'robot', ({ path, query, raw, body }) => {
    if (path !== '/robot/send' || query.access_token !== CHAT_SECRETS.bot) return { errcode: 300001 };
    const secret = CHAT_SECRETS['bot-signing'];
    const isRecent = Math.abs(Date.now() - query.timestamp) < 3_600_000;
    if (!isRecent || query.sign !== hmac('sha256', secret, `${query.timestamp}\n${secret}`)) return { errcode: 310000 };
    if (Buffer.byteLength(raw) > 20_000) return { errcode: 460101 };
    if (isThrottled('dingtalk')) return { errcode: 130101 };
    return accept('dingtalk', body, { errcode: 0 });
  });

  serve('wecom', 'cgi-bin', ({ path, query, body }) => {
    if (path !== '/cgi-bin/webhook/send' || query.key !== CHAT_SECRETS.bot) return { errcode: 93000 };
    if (Buffer.byteLength(body.text.content) > 2048) return { errcode: 40058 };
    if (isThrottled('wecom')) return { errcode: 45009 };
    return accept('wecom', body, { errcode: 0 });
  });

  serve('twilio', '2010-04-01', ({ path, headers, raw }, response) => {
    const form = Object.fromEntries(new URLSearchParams(raw));
    if (headers.authorization !== `Basic ${btoa(`${TWILIO_ACCOUNT}:${CHAT_SECRETS.twilio}`)}`)
      return answer(response, 401, { code: 20003 });
    const isForm = headers['content-type'].startsWith('application/x-www-form-urlencoded');
    if (!isForm || path !== `/2010-04-01/Accounts/${TWILIO_ACCOUNT}/Messages.json` || form.Body.length > 1600)
      return answer(response, 400, { code: 21617 });
    accepted.twilio.push(form);
    return answer(response, 201, { sid: 'SM1', status: 'queued' });
  });

  const postForm = (url, form, headers) => fetch(url, { method: 'POST', body: new URLSearchParams(form), headers });

  return {
    url: server.url,
    accepted,
    scripted,
    close: () => server.close(),

    /** Presses a button of a message, as Slack reports that. */
    press(url, message, action, user, { secret = CHAT_SECRETS['slack-signing'], ageS = 0 } = {}) {
      const button = message.blocks.flatMap(({ elements = [] }) => elements).find((one) => one.action_id === action);
      const press = {
        type: 'block_actions',
        user: { id: user },
        channel: { id: message.conversation },
        actions: [button],
      };
      const form = { payload: JSON.stringify(press) };
      const timestamp = `${Math.floor(Date.now() / 1000) - ageS}`;
      const signature = hmac('sha256', secret, `v0:${timestamp}:${new URLSearchParams(form)}`, 'hex');
      return postForm(url, form, { 'x-slack-request-timestamp': timestamp, 'x-slack-signature': `v0=${signature}` });
    },

    /** Calls an SMS's status callback, as Twilio does. */
    reportSms({ StatusCallback: url }, fields, token = CHAT_SECRETS.twilio) {
      const form = { To: '+14155550100', MessageSid: 'SM1', ...fields };
      const signed = Object.keys(form)
        .sort()
        .reduce((text, name) => text + name + form[name], url);
      return postForm(url, form, { 'x-twilio-signature': hmac('sha1', token, signed) });
    },
  };
}
