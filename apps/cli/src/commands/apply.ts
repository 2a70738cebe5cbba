import { type HistoryEntry, HOUR_MS, type Plan } from '@reach/contracts';
import { hasErrors } from '@reach/workspace';
import { decodeJwt } from 'jose';
import { GatewayClient } from '../gateway.client.ts';
import type { ConnectionOptions } from '../options.ts';
import { signTokens } from '../sign-token.ts';
import { loadSoundWorkspace } from './check.ts';
import { planText } from './plan-text.ts';

export interface PublishOptions extends ConnectionOptions {
  dryRun?: boolean;
  note?: string;
}

export interface ApplyOptions extends PublishOptions {
  env?: string;
  prune?: boolean;
}

/** The gateway publishes to the token's tenant, so no other tenant's folder may be sent with it. */
function tenantOf({ tenant, token }: ConnectionOptions): string | undefined {
  if (token === undefined) return tenant;
  const own = String(decodeJwt(token).tenant);
  if (own !== (tenant ?? own)) throw new Error(`The token is for the tenant "${own}", not "${tenant}".`);
  return own;
}

function report(tenant: string, { base, published }: Plan): void {
  if (published && published.number !== base)
    console.log(`Published #${published.number} of ${tenant}, revision ${published.revision}.`);
}

/** Every tenant is planned before any is published, and what is published is what was shown. */
export async function apply(folder: string, options: ApplyOptions): Promise<void> {
  const { env: environment, prune, note } = options;
  const { tenants } = await loadSoundWorkspace(folder, { environment, tenant: tenantOf(options) });
  const operators = [...tenants.keys()].map((tenant) => ({ tenant, operator: true }));
  const tokens = options.token === undefined ? await signTokens(options.data, operators, HOUR_MS) : [];
  const planned = [];
  for (const [index, [tenant, definition]] of [...tenants].entries()) {
    const gateway = await GatewayClient.connect({ ...options, token: options.token ?? tokens[index] });
    const send = (more: object) =>
      gateway.send<Plan>('POST', '/v1/catalog/apply', { definition, environment, prune, note, ...more });
    const plan = await send({ dry_run: true });
    console.log(planText(tenant, plan));
    planned.push({ tenant, plan, send });
  }
  if (planned.some(({ plan }) => hasErrors(plan.findings))) throw new Error('Nothing was published.');
  if (options.dryRun) return console.log('A dry run: nothing was published.');
  for (const { tenant, plan, send } of planned) if (!plan.unchanged) report(tenant, await send({ base: plan.base }));
}

export async function rollback(options: PublishOptions & { to?: number }): Promise<void> {
  const tenant = tenantOf(options) ?? '';
  const gateway = await GatewayClient.asOperator(options);
  const { to, note, dryRun } = options;
  const plan = await gateway.send<Plan>('POST', '/v1/catalog/rollback', { to, note, dry_run: dryRun });
  console.log(planText(tenant, plan));
  if (dryRun) console.log('A dry run: nothing was published.');
  report(tenant, plan);
}

export async function listRevisions(options: ConnectionOptions): Promise<void> {
  const gateway = await GatewayClient.asOperator(options);
  const { revisions } = await gateway.send<{ revisions: HistoryEntry[] }>('GET', '/v1/catalog/revisions');
  for (const { number, time, revision, action, by, note } of revisions)
    console.log(
      [`#${number}`.padEnd(5), time, revision, action.padEnd(9), by, note].filter(Boolean).join('  ').trimEnd(),
    );
}
