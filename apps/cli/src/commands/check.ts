import { formatFinding, hasErrors, type LoadOptions, loadWorkspace, type Workspace } from '@reach/workspace';
import { secretsFolderIn } from '../node/secrets-folder.ts';

export interface CheckOptions {
  env?: string;
  against?: string;
  data: string;
}

export const count = (amount: number, noun: string): string => `${amount} ${noun}${amount === 1 ? '' : 's'}`;

export function summarize({ tenants }: Workspace): string {
  const tools = tenants.values().reduce((sum, definition) => sum + definition.tools.length, 0);
  return `${count(tenants.size, 'tenant')}, ${count(tools, 'tool')}`;
}

/** Prints warnings, and throws if there are errors. */
export async function loadSoundWorkspace(folder: string, options?: LoadOptions): Promise<Workspace> {
  const workspace = await loadWorkspace(folder, options);
  const report = workspace.findings.map(formatFinding).join('\n');
  if (hasErrors(workspace.findings)) throw new Error(`The workspace has mistakes:\n${report}`);
  if (report) console.error(report);
  return workspace;
}

export async function check(folder: string, { env: environment, against, data }: CheckOptions): Promise<void> {
  const secrets = secretsFolderIn(data);
  const earlier = against === undefined ? undefined : await loadWorkspace(against);
  if (earlier && !earlier.tenants.size) throw new Error(`There is no workspace at ${against}.`);
  const workspace = await loadWorkspace(folder, { environment, everyEnvironment: true, earlier, secrets });
  const { findings } = workspace;
  const errors = findings.filter(({ severity }) => severity === 'error').length;
  for (const finding of findings) console.log(formatFinding(finding));
  console.log(`${summarize(workspace)}: ${count(errors, 'error')}, ${count(findings.length - errors, 'warning')}`);
  if (errors) process.exitCode = 1;
}
