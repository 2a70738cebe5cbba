import { readRequestJson, type SettingsOf } from '@reach/contracts';
import { z } from 'zod';
import { type Channel, type Means, type Outgoing, refused, unavailable } from './channel.ts';
import { postForJson, urlAt } from './post.client.ts';
import { checkSignature, hmac, notGenuine } from './signatures.ts';
import { cut } from './text.rules.ts';

type Settings = SettingsOf<'slack'>;

const LIMITS = { header: 150, text: 3000, items: 20, itemTitle: 100 };
const MAX_AGE_S = 300;
const PASSING = new Set(['ratelimited', 'internal_error', 'fatal_error', 'service_unavailable', 'request_timeout']);
const BUTTONS = { approve: 'Approve', deny: 'Deny', acknowledge: 'Acknowledge' };

const Press = z.object({
  type: z.literal('block_actions'),
  user: z.object({ id: z.string() }),
  channel: z.object({ id: z.string() }),
  actions: z.tuple([z.object({ action_id: z.enum(['approve', 'deny', 'acknowledge']), value: z.string() })]),
});

async function callApi(method: string, body: object, { base_url: base, token }: Settings, means: Means) {
  const authorization = `Bearer ${await means.secret(token)}`;
  const answer = await postForJson(urlAt(base, `/api/${method}`), body, means, { authorization });
  if (answer.ok === true) return answer;
  const code = typeof answer.error === 'string' && /^\w{1,60}$/.test(answer.error) ? answer.error : 'fatal_error';
  throw (PASSING.has(code) ? unavailable : refused)(code, answer);
}

// Users' text goes only into plain and rich text, where Slack reads no markup.
const plain = (text: string, limit = LIMITS.text) => ({ type: 'plain_text', text: cut(text, limit), emoji: false });
const rich = (type: string, elements: object[]) => ({ type: 'rich_text', elements: [{ type, elements }] });
const linked = (text: string, url?: string) =>
  rich('rich_text_section', [url ? { type: 'link', text, url } : { type: 'text', text }]);

function contentOf({ heading, body, approval, items = [], link }: Outgoing, ending: object[]) {
  const blocks = [
    { type: 'header', text: plain(heading, LIMITS.header) },
    approval
      ? rich('rich_text_preformatted', [{ type: 'text', text: cut(body, LIMITS.text) }])
      : body.trim() && { type: 'section', text: plain(body) },
    ...items.slice(0, LIMITS.items).map((item) => linked(cut(item.title, LIMITS.itemTitle), item.link)),
    link && linked('Details', link),
    ...ending,
  ];
  // What a device's notification shows. Slack does look for <…> here.
  const text = heading.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  return { text, blocks: blocks.filter(Boolean) };
}

function buttonsOf({ approval, body, priority, ticket: value }: Outgoing): object[] {
  const actions = (...names: (keyof typeof BUTTONS)[]) => ({
    type: 'actions',
    elements: names.map((name) => ({ type: 'button', action_id: name, text: plain(BUTTONS[name]), value })),
  });
  if (!approval) return priority === 'p0' ? [actions('acknowledge')] : [];
  // Nobody may approve what they were shown only a part of.
  if (body.length <= LIMITS.text) return [actions('approve', 'deny')];
  return [{ type: 'section', text: plain('The arguments are too long for Slack. Decide in the console.') }];
}

export const slack: Channel<Settings> = {
  answers: (settings) => (settings.signing_secret ? 'directly' : 'by link'),
  rate: { qps: 1, burst: 3, perReceiver: true },

  async send(message, settings, means) {
    const content = contentOf(message, settings.signing_secret ? buttonsOf(message) : []);
    // An unfurled link would be fetched, and its page shown.
    const body = { channel: message.contact.slack, ...content, mrkdwn: false, unfurl_links: false };
    const { channel, ts } = await callApi('chat.postMessage', body, settings, means);
    return { receipt: 'delivered', reference: JSON.stringify({ channel, ts }) };
  },

  revoke(message, settings, means) {
    const posted = JSON.parse(message.reference ?? '{}') as object;
    const note = { type: 'section', text: plain(message.note) };
    const content = message.approval ? contentOf(message, [note]) : undefined;
    return callApi(content ? 'chat.update' : 'chat.delete', { ...posted, ...content }, settings, means);
  },

  async hear({ headers, body }, settings, means) {
    if (!settings.signing_secret) throw notGenuine('the channel has no signing_secret');
    const timestamp = headers['x-slack-request-timestamp'];
    if (!(Math.abs(Date.now() / 1000 - Number(timestamp)) <= MAX_AGE_S))
      throw notGenuine('its timestamp is not recent');
    const signature = hmac('sha256', await means.secret(settings.signing_secret), `v0:${timestamp}:${body}`);
    checkSignature(headers['x-slack-signature'], `v0=${signature.toString('hex')}`);

    const payload = readRequestJson(Buffer.from(new URLSearchParams(body).get('payload') ?? '{}'));
    const { data: press } = Press.safeParse(payload);
    if (!press) return undefined;
    const [{ action_id: button, value: ticket }] = press.actions;
    const place = { channel: press.channel.id, user: press.user.id };
    return {
      ticket,
      button,
      isPressedBy: (person) => person.slack === press.user.id,
      reply: (text) =>
        callApi('chat.postEphemeral', { ...place, blocks: [{ type: 'section', text: plain(text) }] }, settings, means),
    };
  },
};
