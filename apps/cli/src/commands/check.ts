import { formatFinding, hasErrors, loadWorkspace, type Workspace } from '@reach/workspace';

const count = (amount: number, noun: string) => `${amount} ${noun}${amount === 1 ? '' : 's'}`;

export function summarize({ tenants }: Workspace): string {
  return `${count(tenants.size, 'tenant')}, ${count(
    tenants.values().reduce((sum, { tools }) => sum + tools.length, 0),
    'tool',
  )}`;
}

/** Prints warnings, and throws if there are errors. */
export async function loadSoundWorkspace(folder: string): Promise<Workspace> {
  const workspace = await loadWorkspace(folder);
  const report = workspace.findings.map(formatFinding).join('\n');
  if (hasErrors(workspace.findings)) throw new Error(`The workspace has mistakes:\n${report}`);
  if (report) console.error(report);
  return workspace;
}

export async function check(folder: string): Promise<void> {
  const workspace = await loadWorkspace(folder);
  const { findings } = workspace;
  const errors = findings.filter(({ severity }) => severity === 'error').length;
  for (const finding of findings) console.log(formatFinding(finding));
  console.log(`${summarize(workspace)}: ${count(errors, 'error')}, ${count(findings.length - errors, 'warning')}`);
  if (errors) process.exitCode = 1;
}
