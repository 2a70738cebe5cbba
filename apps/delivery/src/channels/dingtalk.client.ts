import { MINUTE_MS, type SettingsOf } from '@reach/contracts';
import type { Channel } from './channel.ts';
import { checkCode, postForJson, urlAt } from './post.client.ts';
import { hmac } from './signatures.ts';
import { inJsonBytes, plainText } from './text.rules.ts';

/** Leaves room for the rest of a request of 20,000 bytes. */
const MAX_TEXT_BYTES = 19_000;
// A bot that sends too fast is blocked for ten minutes. -1 says that the service is busy.
const PASSING = { 130101: 10 * MINUTE_MS, 410100: 10 * MINUTE_MS, [-1]: undefined };

function signed(secret: string) {
  const timestamp = `${Date.now()}`;
  return { timestamp, sign: hmac('sha256', secret, `${timestamp}\n${secret}`).toString('base64') };
}

/** A custom bot in a DingTalk group. */
export const dingtalk: Channel<SettingsOf<'dingtalk'>> = {
  // Under 20 in any minute, the burst included.
  rate: { qps: 0.25, burst: 4 },

  async send(message, { base_url: base, token, signing_secret: signing }, means) {
    const { dingtalk: userId } = message.contact;
    const query = { access_token: await means.secret(token), ...(signing && signed(await means.secret(signing))) };
    const body = {
      msgtype: 'text',
      // DingTalk drops a second message with this id.
      msgUuid: message.sendId,
      text: { content: plainText(message, MAX_TEXT_BYTES, inJsonBytes) },
      at: { atUserIds: userId ? [userId] : [], isAtAll: false },
    };
    const answer = await postForJson(urlAt(base, '/robot/send', query), body, means);
    checkCode(answer.errcode, answer, PASSING);
    return { receipt: 'delivered' };
  },
};
