import { type TenantDefinition, TenantId } from '@reach/contracts';
import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { runChecks, subjectOf } from './checks/all.ts';
import { checkSecrets } from './checks/secrets.ts';
import { type Finding, formatFinding, withoutRepeats } from './finding.ts';
import { checkVersions } from './revisions/versions.rules.ts';
import { TenantFolder } from './tenant-folder.ts';

export interface Workspace {
  /** Safe to publish only if no finding is an error. */
  tenants: Map<string, TenantDefinition>;
  findings: Finding[];
}

export interface LoadOptions {
  environment?: string;
  /** Without an `environment`, check each of them too. */
  everyEnvironment?: boolean;
  /** Read no other tenant. */
  tenant?: string;
  /** A folder of secrets, to warn of those that it lacks. */
  secrets?: string;
  /** An earlier state of the workspace, to hold the tools' versions to. */
  earlier?: Workspace;
}

async function loadTenant(tenant: string, path: string, options: LoadOptions, findings: Finding[]) {
  const folder = new TenantFolder(path, findings);
  const { definition, places } = await folder.build(options.environment);
  const subject = subjectOf(tenant, definition, places);
  await runChecks(subject);
  if (options.secrets) await checkSecrets(subject, options.secrets);
  const earlier = options.earlier?.tenants.get(tenant);
  if (earlier) await checkVersions(subject, earlier);

  if (options.everyEnvironment && options.environment === undefined && folder.environments.length) {
    const keyOf = ({ file, message }: Finding) => `${file} ${message}`;
    const known = new Set(findings.map(keyOf));
    for (const environment of folder.environments) {
      const count = findings.length;
      const other = await folder.build(environment);
      await runChecks(subjectOf(tenant, other.definition, other.places), { toolsAreChecked: true });
      for (const finding of findings.splice(count).filter((one) => !known.has(keyOf(one))))
        findings.push({ ...finding, message: `${finding.message} (in the environment ${environment})` });
    }
  }
  return definition;
}

/** Reads and checks every tenant's folder. It reports mistakes and throws none. */
export async function loadWorkspace(root: string, options: LoadOptions = {}): Promise<Workspace> {
  const findings: Finding[] = [];
  const tenants = new Map<string, TenantDefinition>();
  const fail = (file: string, message: string) => findings.push({ severity: 'error', file, line: 1, message });

  const names = await readdir(root).catch(() => undefined);
  for (const name of names?.sort() ?? []) {
    const folder = join(root, name);
    if (name.startsWith('.') || name !== (options.tenant ?? name)) continue;
    if (!(await stat(folder).catch(() => undefined))?.isDirectory()) continue;
    if (!(await readdir(folder)).some((entry) => /^(tenant\.|backends\.|tools$)/.test(entry))) continue;
    const id = TenantId.safeParse(name);
    if (id.success) tenants.set(name, await loadTenant(name, folder, options, findings));
    else fail(folder, `the folder's name is the tenant's id, and ${id.error.issues[0]?.message}`);
  }

  if (!names) fail(root, 'there is no such folder');
  else if (names.includes('tenant.yaml')) fail(root, "this is one tenant's folder; give the folder that holds it");
  else if (!tenants.size && !findings.length) {
    const which = options.tenant ? `no tenant "${options.tenant}"` : 'no tenant';
    fail(root, `${which} here: a workspace holds one folder per tenant, each with a tenant.yaml`);
  }
  const distinct = new Map(withoutRepeats(findings).map((finding) => [formatFinding(finding), finding]));
  return { tenants, findings: [...distinct.values()].sort((a, b) => a.file.localeCompare(b.file) || a.line - b.line) };
}
