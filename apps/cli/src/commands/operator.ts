import type { Result } from '@reach/contracts';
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

export async function status(options: ConnectionOptions): Promise<void> {
  const gateway = await GatewayClient.asOperator(options);
  const { disabled } = await gateway.send<{ disabled: object[] }>('GET', '/v1/disabled');
  const { unresolved } = await gateway.send<{ unresolved: (Result & { since: string; resource: string | null })[] }>(
    'GET',
    '/v1/unresolved',
  );
  console.log(disabled.length ? 'Disabled:' : 'Nothing is disabled.');
  if (disabled.length) console.table(disabled);
  console.log(unresolved.length ? 'Writes that are still unknown:' : 'No write is unknown.');
  if (unresolved.length) {
    console.table(
      unresolved.map(({ request_id, agent, tool, resource, error, since }) => ({
        request_id,
        agent,
        tool,
        resource,
        cause: error?.type,
        since,
      })),
    );
  }
}
