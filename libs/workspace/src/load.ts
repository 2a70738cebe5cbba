import { Revision } from '@reach/catalog';
import {
  Backends,
  Channels,
  Domains,
  Flow,
  type TenantDefinition,
  TenantId,
  TenantSettings,
  ToolManifest,
} from '@reach/contracts';
import { existsSync } from 'node:fs';
import { glob, readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { z } from 'zod';
import { checkAccess } from './checks/access.ts';
import { checkAdapters } from './checks/adapters.ts';
import { checkChannels } from './checks/channels.ts';
import { checkExecution } from './checks/execution.ts';
import { checkRouting } from './checks/routing.ts';
import { checkRuns } from './checks/runs.ts';
import type { Subject } from './checks/subject.ts';
import { checkTools } from './checks/tools.ts';
import type { Finding, Place } from './finding.ts';
import { readSources, Source } from './source-file.ts';

export interface Workspace {
  /** Safe to publish only if no finding is an error. */
  tenants: Map<string, TenantDefinition>;
  findings: Finding[];
}

const CHECKS: ((subject: Subject) => void | Promise<void>)[] = [
  checkTools,
  checkAdapters,
  checkAccess,
  checkExecution,
  checkRouting,
  checkRuns,
  checkChannels,
];

export const hasErrors = (findings: Finding[]): boolean => findings.some(({ severity }) => severity === 'error');

async function readSettingsFile<T>(
  file: string,
  schema: z.ZodType<T>,
  findings: Finding[],
): Promise<{ value: T; place?: Place }> {
  const sources = await readSources(file, findings);
  const [source = sources && new Source({}, file, () => 1, findings), extra] = sources ?? [];
  extra?.error([], 'this file takes one YAML document');
  const value = source?.parse(schema);
  return value ? { value, place: source } : { value: schema.parse({}) };
}

const readOptionalFile: typeof readSettingsFile = async (file, schema, findings) =>
  existsSync(file) ? readSettingsFile(file, schema, findings) : { value: schema.parse({}) };

async function readManifests<T>(
  folder: string,
  schema: z.ZodType<T>,
  findings: Finding[],
): Promise<{ manifest: T; place: Place }[]> {
  const files = await Array.fromAsync(glob('**/*', { cwd: folder }));
  const manifests = [];
  for (const file of files.filter((name) => /\.(ya?ml|json)$/i.test(name)).sort()) {
    for (const place of (await readSources(join(folder, file), findings))?.flatMap(({ items }) => items) ?? []) {
      const manifest = place.parse(schema);
      if (manifest) manifests.push({ manifest, place });
    }
  }
  return manifests;
}

async function loadTenant(tenant: string, folder: string, findings: Finding[]): Promise<TenantDefinition> {
  const settings = await readSettingsFile(join(folder, 'tenant.yaml'), TenantSettings, findings);
  const backends = await readSettingsFile(join(folder, 'backends.yaml'), Backends, findings);
  const domains = await readOptionalFile(join(folder, 'domains.yaml'), Domains, findings);
  const channels = await readOptionalFile(join(folder, 'channels.yaml'), Channels, findings);
  const manifests = await readManifests(join(folder, 'tools'), ToolManifest, findings);
  const flows = await readManifests(join(folder, 'flows'), Flow, findings);

  const definition = {
    settings: settings.value,
    backends: backends.value,
    tools: manifests.map(({ manifest }) => manifest),
    domains: domains.value,
    flows: flows.map(({ manifest }) => manifest),
    channels: channels.value,
  };
  const revision = new Revision(tenant, 'draft', definition);
  const places = new Map(manifests.map(({ manifest, place }) => [manifest, place]));
  const subject: Subject = {
    revision,
    tools: revision.tools.flatMap((tool) => {
      const place = places.get(tool.manifest);
      return place ? { tool, place } : [];
    }),
    settings: settings.place,
    backends: backends.place,
    domains: domains.place,
    channels: channels.place,
    flows: flows.map(({ manifest, place }) => ({ flow: manifest, place })),
  };
  for (const check of CHECKS) await check(subject);
  return definition;
}

/** Reads and checks every tenant's folder. It reports mistakes and throws none. */
export async function loadWorkspace(root: string): Promise<Workspace> {
  const findings: Finding[] = [];
  const tenants = new Map<string, TenantDefinition>();
  const fail = (file: string, message: string) => findings.push({ severity: 'error', file, line: 1, message });

  const names = await readdir(root).catch(() => undefined);
  for (const name of names?.sort() ?? []) {
    const folder = join(root, name);
    if (name.startsWith('.') || !(await stat(folder).catch(() => undefined))?.isDirectory()) continue;
    if (!(await readdir(folder)).some((entry) => /^(tenant\.|backends\.|tools$)/.test(entry))) continue;
    const id = TenantId.safeParse(name);
    if (id.success) tenants.set(name, await loadTenant(name, folder, findings));
    else fail(folder, `the folder's name is the tenant's id, and ${id.error.issues[0]?.message}`);
  }

  if (!names) fail(root, 'there is no such folder');
  else if (names.includes('tenant.yaml')) fail(root, "this is one tenant's folder; give the folder that holds it");
  else if (!tenants.size && !findings.length)
    fail(root, 'no tenant here: a workspace holds one folder per tenant, each with a tenant.yaml');
  return { tenants, findings: findings.sort((a, b) => a.file.localeCompare(b.file) || a.line - b.line) };
}
