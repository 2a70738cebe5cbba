import { MINUTE_MS, type SettingsOf } from '@reach/contracts';
import type { Channel } from './channel.ts';
import { checkCode, postForJson, urlAt } from './post.client.ts';
import { inBytes, plainText, withoutTags } from './text.rules.ts';

const MAX_TEXT_BYTES = 2048;
// Over the rate limit, and the service is busy.
const PASSING = { 45009: MINUTE_MS, [-1]: undefined };

/** A bot in a WeCom group. Nothing is signed: the key in its URL is the secret. */
export const wecom: Channel<SettingsOf<'wecom'>> = {
  // Under 20 in any minute, the burst included.
  rate: { qps: 0.25, burst: 4 },

  async send(message, { base_url: base, token }, means) {
    const { wecom: userId } = message.contact;
    const content = plainText(message, MAX_TEXT_BYTES, inBytes, withoutTags);
    const body = { msgtype: 'text', text: { content, mentioned_list: userId ? [userId] : [] } };
    const url = urlAt(base, '/cgi-bin/webhook/send', { key: await means.secret(token) });
    const answer = await postForJson(url, body, means);
    checkCode(answer.errcode, answer, PASSING);
    return { receipt: 'delivered' };
  },
};
