import { stringifyJson, type UserErasure } from '@reach/contracts';
import { GatewayClient } from '../gateway.client.ts';
import type { ConnectionOptions } from '../options.ts';

const pathOf = (user: string) => `/v1/users/${encodeURIComponent(user)}`;

export async function exportUser(user: string, options: ConnectionOptions): Promise<void> {
  console.log(stringifyJson(await (await GatewayClient.asOperator(options)).send('GET', pathOf(user)), 2));
}

export async function eraseUser(user: string, options: ConnectionOptions): Promise<void> {
  const { services, complete } = await (
    await GatewayClient.asOperator(options)
  ).send<UserErasure>('DELETE', pathOf(user));
  for (const [service, counts] of Object.entries(services)) {
    const kinds = Object.entries(counts).flatMap(([kind, count]) => (count ? `${kind} ${count}` : []));
    console.log(`${service}: ${kinds.join(', ') || 'nothing'}`);
  }
  if (!complete) throw new Error(`Requests of ${user} are still in flight. Run this again when they have ended.`);
  console.log(`Erased ${user}.`);
}
