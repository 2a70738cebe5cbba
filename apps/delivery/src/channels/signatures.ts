import { Problem } from '@reach/contracts';
import { createHmac, timingSafeEqual } from 'node:crypto';
import { refused } from './channel.ts';

export const hmac = (algorithm: 'sha1' | 'sha256', key: string, text: string): Buffer =>
  createHmac(algorithm, key).update(text).digest();

export const notGenuine = (why: string): Problem => new Problem('invalid_token', `The post is not genuine: ${why}.`);

export function checkSignature(given: string | undefined, expected: string): void {
  const [one, other] = [Buffer.from(given ?? ''), Buffer.from(expected)];
  if (one.length !== other.length || !timingSafeEqual(one, other)) throw notGenuine('its signature is wrong');
}

/** The headers of Standard Webhooks. Without a secret there is still the id, to tell a copy by. */
export async function webhookHeaders(id: string, body: string, secret?: string): Promise<Record<string, string>> {
  const now = new Date();
  const headers = { 'webhook-id': id, 'webhook-timestamp': `${Math.floor(now.getTime() / 1000)}` };
  if (!secret) return headers;
  const { Webhook } = await import('standardwebhooks');
  try {
    return { ...headers, 'webhook-signature': new Webhook(secret).sign(id, now, body) };
  } catch {
    throw refused('its secret must be whsec_ followed by base64');
  }
}
