import type { Approval, Result, Stops, TenantStatus, UsageReport } from '@reach/contracts';
import { GatewayClient } from '../gateway.client.ts';
import type { ConnectionOptions } from '../options.ts';

const APPROVALS_COUNTED = 500;

const listing = (rows: object[], heading: string, ifNone: string) => (rows.length ? [heading, rows] : [ifNone]);

type Section = (get: <T>(path: string) => Promise<T>) => Promise<(string | object[])[]>;

const SECTIONS: Record<string, Section> = {
  async readiness(get) {
    const { failing } = await get<{ failing?: string[] }>('/readyz');
    return [failing ? `The gateway is not ready: ${failing.join(', ')}.` : 'The gateway is ready.'];
  },
  async backends(get) {
    const { outages, lag } = await get<TenantStatus>('/v1/status');
    const queue = lag === undefined ? [] : [`Unfinished requests on Kafka: ${lag ?? 'Kafka did not say'}.`];
    return [...queue, ...listing(outages, 'Backends that are down:', 'No backend is known to be down.')];
  },
  async switches(get) {
    return listing((await get<{ disabled: object[] }>('/v1/disabled')).disabled, 'Disabled:', 'Nothing is disabled.');
  },
  async 'unknown writes'(get) {
    const { unresolved } = await get<{ unresolved: (Result & { since: string; resource: string | null })[] }>(
      '/v1/unresolved',
    );
    const rows = unresolved.map(({ request_id, agent, tool, resource, error, since }) => ({
      request_id,
      agent,
      tool,
      resource,
      cause: error?.type,
      since,
    }));
    return listing(rows, 'Writes that are still unknown:', 'No write is unknown.');
  },
  async approvals(get) {
    const { approvals, next } = await get<{ approvals: Approval[]; next?: string }>(
      `/v1/approvals?state=pending&limit=${APPROVALS_COUNTED}`,
    );
    const [soonest] = approvals.map(({ expires_at: time }) => time).sort();
    if (!soonest) return ['No approval is waiting.'];
    return [
      next
        ? `Approvals waiting: over ${approvals.length}.`
        : `Approvals waiting: ${approvals.length}. The next expires at ${soonest}.`,
    ];
  },
  async 'stop-losses'(get) {
    return listing((await get<Stops>('/v1/stops')).stops, 'Stop-losses in force:', 'No stop-loss is in force.');
  },
  async quotas(get) {
    const limited = (await get<UsageReport>('/v1/usage')).usage.filter(({ limit }) => limit !== undefined);
    return listing(limited, "The tenant's quotas:", 'The tenant has no daily quota or budget of its own.');
  },
};

/** It is run when things are broken, so a part that gets no answer doesn't hide the others. */
export async function status(options: ConnectionOptions): Promise<void> {
  const gateway = await GatewayClient.asOperator(options);
  const get = <T>(path: string) => gateway.send<T>('GET', path);
  const failures: Error[] = [];
  const sections = await Promise.all(
    Object.entries(SECTIONS).map(([name, read]) =>
      read(get).catch((error: Error) => {
        failures.push(error);
        return [`Could not read ${name}: ${error.message}`];
      }),
    ),
  );
  // Only readiness needs no token, so this is a wrong address or token.
  if (failures.length >= sections.length - 1) throw failures[0] as Error;
  for (const part of sections.flat()) console[typeof part === 'string' ? 'log' : 'table'](part);
  if (failures.length) process.exitCode = 1;
}
