import {
  ChannelReceiptBody,
  isoTime,
  parseInput,
  readRequestJson,
  type SettingsOf,
  stringifyJson,
} from '@reach/contracts';
import type { Channel, Means, Outgoing } from './channel.ts';
import { post } from './post.client.ts';
import { notGenuine, webhookHeaders } from './signatures.ts';

type Settings = SettingsOf<'webhook'>;

const asJson = ({ approval, ...message }: Outgoing) => ({
  type: 'reach.message',
  id: message.id,
  tenant: message.tenant,
  receiver: message.person,
  source: message.source,
  priority: message.priority,
  broke_quiet_hours: message.brokeQuietHours,
  title: message.title,
  body: message.body,
  created_at: isoTime(message.createdAt),
  request: message.request,
  approval: approval && {
    id: approval.id,
    tool: approval.tool,
    arguments: approval.arguments,
    expires_at: isoTime(approval.expiresAt),
  },
  items: message.items,
  link: message.link,
  receipt_url: message.receiptUrl,
});

async function postSigned(id: string, content: object, { url, secret }: Settings, means: Means): Promise<void> {
  const body = stringifyJson(content);
  const headers = await webhookHeaders(id, body, secret && (await means.secret(secret)));
  await post(url, body, means, { ...headers, traceparent: means.traceparent });
}

export const webhook: Channel<Settings> = {
  // The application behind it decides through the approvals API.
  answers: () => 'directly',

  async send(message, settings, means) {
    await postSigned(message.sendId, message.payload ?? asJson(message), settings, means);
    return { receipt: 'sent' };
  },

  async revoke({ id, sendId, person: receiver, note }, settings, means) {
    if (!settings.revocations) return;
    await postSigned(`${sendId}-revoked`, { type: 'reach.message_revoked', id, receiver, note }, settings, means);
  },

  async hear({ ticket, body }) {
    if (!ticket) throw notGenuine("it did not come to a message's receipt_url");
    return { ticket, receipt: parseInput(ChannelReceiptBody, readRequestJson(Buffer.from(body))).status };
  },
};
