import { parseInput, TenantId, Topics } from '@reach/contracts';
import { stringify } from 'yaml';
import { z } from 'zod';
import { installationPlan, type Plan, tenantPlan } from '../kafka/access.rules.ts';
import { strimziResources } from '../kafka/strimzi-resources.ts';
import { TopicPrefix } from '../node/settings.ts';
import { loadSoundWorkspace } from './check.ts';

const Label = z.string().regex(/^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/, 'must be a Kubernetes name');

const Options = z.object({
  tenant: TenantId.optional(),
  cluster: Label,
  namespace: Label,
  prefix: TopicPrefix,
  partitions: z.coerce.number().int().min(1).max(1000),
  replicas: z.coerce.number().int().min(1).max(32),
  env: z.string().optional(),
});
export type StrimziOptions = z.input<typeof Options>;

async function plansFor(
  folder: string | undefined,
  { tenant, prefix, env }: z.output<typeof Options>,
): Promise<Plan[]> {
  const topics = new Topics(prefix);
  if (folder === undefined) {
    if (tenant) throw new Error('--tenant needs the workspace that has that tenant.');
    return [installationPlan(topics)];
  }
  const { tenants } = await loadSoundWorkspace(folder, { environment: env });
  if (tenant && !tenants.has(tenant)) throw new Error(`The workspace has no tenant "${tenant}".`);
  return [...tenants]
    .filter(([id]) => !tenant || id === tenant)
    .map(([id, { settings }]) => {
      const withOwnResults = Object.entries(settings.agents).filter(([, { results }]) => results === 'own');
      return tenantPlan(
        topics,
        id,
        withOwnResults.map(([agent]) => agent),
      );
    });
}

export async function strimzi(folder: string | undefined, given: StrimziOptions): Promise<void> {
  const options = parseInput(Options, given);
  const resources = (await plansFor(folder, options)).flatMap((plan) => strimziResources(plan, options));
  // Kubernetes reads YAML 1.1, where a name such as `on` must be quoted.
  const texts = resources.map((resource) => stringify(resource, { version: '1.1', aliasDuplicateObjects: false }));
  process.stdout.write(texts.join('---\n'));
}
