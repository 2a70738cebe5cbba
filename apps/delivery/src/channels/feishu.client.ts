import { SECOND_MS, type SettingsOf } from '@reach/contracts';
import type { Channel } from './channel.ts';
import { checkCode, postForJson, urlAt } from './post.client.ts';
import { hmac } from './signatures.ts';
import { inJsonBytes, plainText, withoutTags } from './text.rules.ts';

/** Leaves room for the rest of a request of 20 KB. */
const MAX_TEXT_BYTES = 19_000;
const PASSING = { 11232: 10 * SECOND_MS };

/** The secret goes into the key, and the message that is signed is empty. */
function signed(secret: string) {
  const timestamp = `${Math.floor(Date.now() / 1000)}`;
  return { timestamp, sign: hmac('sha256', `${timestamp}\n${secret}`, '').toString('base64') };
}

/** A custom bot in a Feishu or Lark group. */
export const feishu: Channel<SettingsOf<'feishu'>> = {
  // 100 a minute, and 5 a second.
  rate: { qps: 1.5, burst: 3 },

  async send(message, { base_url: base, token, signing_secret: signing }, means) {
    const { feishu: openId } = message.contact;
    const mention = openId ? `<at user_id=${JSON.stringify(openId)}></at> ` : '';
    const body = {
      ...(signing && signed(await means.secret(signing))),
      msg_type: 'text',
      content: { text: mention + plainText(message, MAX_TEXT_BYTES, inJsonBytes, withoutTags) },
    };
    const path = `/open-apis/bot/v2/hook/${encodeURIComponent(await means.secret(token))}`;
    const answer = await postForJson(urlAt(base, path), body, means);
    checkCode(answer.code, answer, PASSING);
    return { receipt: 'delivered' };
  },
};
