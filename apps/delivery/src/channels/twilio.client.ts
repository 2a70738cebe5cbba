import type { SettingsOf } from '@reach/contracts';
import type { Channel } from './channel.ts';
import { post, urlAt } from './post.client.ts';
import { checkSignature, hmac, notGenuine } from './signatures.ts';
import { plainText } from './text.rules.ts';

const MAX_BODY_LENGTH = 1600;

const RECEIPTS = new Map([
  ['sent', 'sent'],
  ['delivered', 'delivered'],
  ['read', 'read'],
  ['undelivered', 'failed'],
  ['failed', 'failed'],
] as const) as Map<string | null, 'sent' | 'delivered' | 'read' | 'failed'>;

export const twilio: Channel<SettingsOf<'twilio'>> = {
  // What a long code carries. Twilio would queue more, but in its queue a P0 has no right of way.
  rate: { qps: 1, burst: 10 },

  async send(message, { base_url: base, account_sid: account, auth_token: token, from }, means) {
    const form = new URLSearchParams({
      To: message.contact.phone ?? '',
      From: from,
      Body: plainText(message, MAX_BODY_LENGTH),
      ...(message.receiptUrl && { StatusCallback: message.receiptUrl }),
    });
    const authorization = `Basic ${Buffer.from(`${account}:${await means.secret(token)}`).toString('base64')}`;
    await post(urlAt(base, `/2010-04-01/Accounts/${account}/Messages.json`), form, means, { authorization });
    return { receipt: 'sent' };
  },

  async hear({ url, ticket, headers, body }, { auth_token: token }, means) {
    if (!ticket) throw notGenuine("it did not come to a message's status callback");
    const form = new URLSearchParams(body);
    form.sort();
    const signed = url + [...form].flat().join('');
    checkSignature(headers['x-twilio-signature'], hmac('sha1', await means.secret(token), signed).toString('base64'));
    const receipt = RECEIPTS.get(form.get('MessageStatus'));
    const code = form.get('ErrorCode');
    return receipt && { ticket, receipt, reason: code ? `code ${Number(code)}` : undefined };
  },
};
