import { GatewayClient } from '../gateway.client.ts';
import type { ConnectionOptions } from '../options.ts';

const switchPath = (kind: string, name: string) => `/v1/disabled/${kind}/${encodeURIComponent(name)}`;

export async function disable(
  kind: string,
  name: string,
  options: ConnectionOptions & { reason?: string },
): Promise<void> {
  await (await GatewayClient.asOperator(options)).send('PUT', switchPath(kind, name), { reason: options.reason });
  console.log(`The ${kind} ${name} is disabled.`);
}

export async function enable(kind: string, name: string, options: ConnectionOptions): Promise<void> {
  await (await GatewayClient.asOperator(options)).send('DELETE', switchPath(kind, name));
  console.log(`The ${kind} ${name} is enabled.`);
}

export async function resolve(
  id: string,
  status: string,
  options: ConnectionOptions & { note?: string },
): Promise<void> {
  const { agent, note } = options;
  await (
    await GatewayClient.asOperator(options)
  ).send('POST', '/v1/resolutions', { agent, request_id: id, status, note });
  console.log(`The request ${id} is resolved as ${status}.`);
}
